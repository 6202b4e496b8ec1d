"""Claude Code's transcripts."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from quired.sessions.provider import Message, Provider, Row, Session

_NOT_THE_USERS_WORDS = (
    "<command-name>",
    "<command-message>",
    "<local-command",
    "<system-reminder",
    "<task-notification",
    "[Request interrupted by user",
)


class Claude(Provider):
    source = "claude"

    def roots(self, environment: Mapping[str, str]) -> list[Path]:
        return [Path(environment.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "projects"]

    def transcripts(self, root: Path) -> Iterator[Path]:
        return root.glob("*/*.jsonl")

    def rows(self, path: Path, record: dict[str, Any]) -> Iterator[Row]:
        if title := record.get("customTitle") or record.get("aiTitle"):
            yield Session(id=path.stem, title=title)
        if record.get("type") not in ("user", "assistant"):
            return
        yield Session(
            id=path.stem,
            project_path=record.get("cwd"),
            git_branch=record.get("gitBranch"),
            version=record.get("version"),
        )
        content = record["message"]["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        text = "\n".join(block["text"] for block in blocks if block["type"] == "text")
        flagged = record.get("isMeta") or record.get("isCompactSummary")
        yield Message(
            uuid=record["uuid"],
            session_id=path.stem,
            role=record["type"],
            parent_uuid=record.get("parentUuid"),
            timestamp=record.get("timestamp"),
            text=text or None,
            content_type="text" if text else next((b["type"] for b in blocks), "unknown"),
            is_meta=bool(flagged) or text.lstrip().startswith(_NOT_THE_USERS_WORDS),
            model=record["message"].get("model"),
            is_sidechain=bool(record.get("isSidechain")),
            cwd=record.get("cwd"),
        )
