"""Setting the project up, through the same methods that any client calls."""

import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from quire.connection import Connection


def set_up(folder: Path, daemon: Connection) -> None:
    project = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for name, text in project["files"].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    daemon.call("v1.store.init", view="project")
    for record in project["records"]:
        daemon.call("v1.records.add", **record)
    for session in project["sessions"]:
        _append(daemon, folder, **session)
    for method, calls in project["graph"].items():
        for params in calls:
            daemon.call(f"v1.graph.{method}", **params)

    edit = project["later_edit"]
    edited = folder / edit["file"]
    edited.write_text(edited.read_text().replace(edit["old"], edit["new"]))
    for proposal in project["proposals"]:
        daemon.call("v1.records.propose", caller="agent", **proposal)


def _append(
    daemon: Connection, folder: Path, days_ago: int, messages: list[dict[str, Any]], **session: str
) -> None:
    began = datetime.now(UTC) - timedelta(days_ago)
    for minute, message in enumerate(messages):
        message["timestamp"] = (began + timedelta(minutes=minute)).isoformat()
        for call in message.get("tool_calls", ()):
            if "file_path" in call:
                call["file_path"] = str(folder / call["file_path"])
    daemon.call("v1.sessions.append", messages=messages, **session)
