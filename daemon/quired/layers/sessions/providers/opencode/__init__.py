"""OpenCode. Each session counts as one transcript."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from quired.core.files import signature
from quired.layers.sessions.providers.opencode.database import opened
from quired.layers.sessions.providers.opencode.messages import (
    DATABASE,
    TOOLS,
    FolderMessageReader,
    MessageReader,
)
from quired.layers.sessions.providers.provider import Provider
from quired.layers.sessions.reading.batches import UNSIZED, Transcript
from quired.layers.sessions.reading.formats import FileFormat

_DATABASES = "opencode*.db"
"""Each release channel has its own, such as `opencode-beta.db`."""


class OpenCode(Provider):
    source = "opencode"
    toolset = TOOLS
    resume = ("opencode", "--session", "{session}")
    homes = ("${XDG_DATA_HOME:-~/.local/share}/opencode",)
    inside = ("opencode.db", "storage")
    layout = {r"session/[^/]+/[^/]+\.json": FolderMessageReader}

    def roots(self, environment: Mapping[str, str]) -> list[Path]:
        roots = super().roots(environment)
        named = environment.get("OPENCODE_DB")
        return [*roots, roots[0].parent / named] if named else roots

    def roots_in(self, folder: str) -> list[Path]:
        roots = super().roots_in(folder)
        return list(dict.fromkeys([*roots, *roots[0].parent.glob(_DATABASES)]))

    def transcripts(self, root: Path, below: Path) -> Iterator[Transcript]:
        if not root.is_file():
            # The move to a database copied most of these, and left them all behind.
            files = list(super().transcripts(root, below))
            moved = _sessions_beside(root) if files else set()
            yield from (each for each in files if Path(each.path).stem not in moved)
            return
        try:
            for path, mark, modified in DATABASE.sessions(root):
                yield Transcript(path, self.source, MessageReader, mark, modified, UNSIZED)
        except ValueError:
            # Reading it will fail in the same way, and put the cause on record.
            yield Transcript(
                f"{root}#", self.source, MessageReader, signature(root) or "", 0, UNSIZED
            )

    def file_format(self, path: str) -> FileFormat:
        return FolderMessageReader.file_format if path.endswith(".json") else DATABASE


def _sessions_beside(storage: Path) -> set[str]:
    found = set()
    for file in storage.parent.glob(_DATABASES):
        with suppress(ValueError), opened(str(file)) as database:
            found |= {id for id, _, _ in database.sessions()}
    return found
