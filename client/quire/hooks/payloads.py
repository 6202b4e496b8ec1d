"""From what a host sends to the params of `v1.hook`, and from the answer back. No I/O."""

from __future__ import annotations

from quire.hooks.events import MOMENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The question is at one end or the other of a long paste.
_PROMPT_END_CHARACTERS = 1000
_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path")
_PATCH_HEADERS = ("*** Update File: ", "*** Delete File: ", "*** Add File: ")


def request(event: str, payload: dict[str, Any]) -> dict[str, Any]:
    """Only these fields are taken, so nothing that a host sends can change who is calling."""
    prompt = _text(payload.get("prompt")) or ""
    if len(prompt) > 2 * _PROMPT_END_CHARACTERS:
        prompt = f"{prompt[:_PROMPT_END_CHARACTERS]}\n{prompt[-_PROMPT_END_CHARACTERS:]}"
    # Cursor starts a user's hooks in its own folder, and names the project in a list.
    folders = [payload.get("cwd"), *(payload.get("workspace_roots") or ())]
    return {
        "moment": MOMENTS[event],
        "cwd": next((each for each in map(_text, folders) if each and each[0] == "/"), None),
        "session_id": _text(payload.get("session_id") or payload.get("conversation_id")),
        "subagent_id": _text(payload.get("agent_id")),
        "prompt": prompt,
        "files": _files(payload.get("tool_input")),
    }


def response(event: str, host: str | None, text: str) -> dict[str, Any]:
    # Cursor alone begins the names of its events with a small letter.
    if host == "cursor" or event[0].islower():
        return {"additional_context": text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _files(tool_input: object) -> list[str]:
    if not isinstance(tool_input, dict):
        return []
    named = [path for key in _PATH_KEYS if (path := _text(tool_input.get(key)))]
    # Codex gives the whole patch as the command.
    patch = (_text(tool_input.get("command")) or "").splitlines()
    patched = [line.partition(": ")[2].strip() for line in patch if line.startswith(_PATCH_HEADERS)]
    return [*named, *patched]


def _text(value: object) -> str | None:
    """`value` if it is a text, less any half of a surrogate pair, which the daemon would refuse."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else None
