"""Tool calls and differences, in the form that a page shows them. No I/O."""

import difflib
import json
from collections.abc import Callable, Iterator
from typing import Any

# What each agent calls the text before and after an edit.
_BEFORE_AND_AFTER = (
    ("old_string", "new_string"),
    ("oldText", "newText"),
    ("oldString", "newString"),
)
_TELLING_INPUTS = ("description", "command", "cmd", "pattern", "query", "url", "prompt")


def diff_lines(diff: str) -> Iterator[tuple[str, str]]:
    """Each line of a unified diff or a patch, with its role. The file header is left out."""
    lines = diff.rstrip("\n").split("\n")
    if len(lines) > 1 and lines[0].startswith("--- ") and lines[1].startswith("+++ "):
        lines = lines[2:]
    for line in lines:
        yield {"+": "added", "-": "removed", "@": "hunk", "*": "hunk"}.get(line[:1], "same"), line


def as_diff(call: dict[str, Any]) -> str | None:
    """The change that a tool call made to a file, if it is one."""
    arguments = _arguments(call)
    for value in arguments.values():
        if isinstance(value, str) and value.lstrip().startswith("*** Begin Patch"):
            return value.strip()
    if "write" in call["name"].lower() and isinstance(arguments.get("content"), str):
        return _difference("", arguments["content"])
    several = arguments.get("edits")
    changes = [
        _difference(str(edit[before]), str(edit[after]))
        for edit in (several if isinstance(several, list) else [arguments])
        for before, after in _BEFORE_AND_AFTER
        if isinstance(edit, dict) and before in edit and after in edit
    ]
    return "\n".join(changes) or None


def gist(call: dict[str, Any]) -> str:
    """A few words on what a tool call was about."""
    arguments = _arguments(call)
    telling = (arguments[name] for name in _TELLING_INPUTS if arguments.get(name))
    return str(call["file_path"] or next(telling, ""))[:200]


def readable_input(call: dict[str, Any]) -> str:
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in _arguments(call).items()
    )


def _arguments(call: dict[str, Any]) -> dict[str, Any]:
    try:
        arguments = json.loads(call["input_json"] or "{}")
    except (ValueError, RecursionError):
        arguments = call["input_json"]  # it was cut short, or never was JSON
    return arguments if isinstance(arguments, dict) else {"input": arguments}


def _difference(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="")
    # The line numbers would be those of the excerpt, not of the file.
    return "\n".join("@@" if line.startswith("@@") else line for line in list(lines)[2:])


FILTERS: dict[str, Callable[..., Any]] = {
    "diff_lines": diff_lines,
    "as_diff": as_diff,
    "gist": gist,
    "readable_input": readable_input,
}
