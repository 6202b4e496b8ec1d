"""Codex."""

from pathlib import Path

from quired.layers.sessions.providers.codex import family
from quired.layers.sessions.providers.codex.rollout import Rollout
from quired.layers.sessions.providers.codex.tools import TOOLS
from quired.layers.sessions.providers.provider import Provider
from quired.layers.sessions.reading.formats import Record
from quired.layers.sessions.reading.reader import Rows, Sidecar, title_of
from quired.layers.sessions.reading.rows import Title


class ThreadNames(Sidecar):
    def read(self, record: Record) -> Rows:
        name, rank = family.name_of(Path(self.path), record["id"])
        if title := title_of(name):
            yield Title(f"codex:{record['id']}", title, rank)


class Codex(Provider):
    source = "codex"
    toolset = TOOLS
    resume = ("codex", "resume", "{session}")
    homes = ("${CODEX_HOME:-~/.codex}",)
    inside = ("sessions", "archived_sessions", "session_index.jsonl")
    layout = {r"(.*/)?rollout-[^/]+\.jsonl(\.zst)?": Rollout, r"session_index\.jsonl": ThreadNames}

    def successor(self, path: str) -> str | None:
        return path.removesuffix(".zst") if path.endswith(".zst") else None
