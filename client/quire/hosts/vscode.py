"""VS Code. It has no hooks of its own, but runs those of Claude Code and of Copilot CLI."""

import sys

from quire.hosts import Event, Files, Host, Json, table, text

_CATEGORIES = {
    "run_in_terminal": "shell",
    "runTerminalCommand": "shell",
    "read_file": "read",
    "apply_patch": "edit",
    "create_file": "edit",
    "createFile": "edit",
    "editFiles": "edit",
    "insert_edit_into_file": "edit",
    "multi_replace_string_in_file": "edit",
    "replace_string_in_file": "edit",
}


class VsCode(Host):
    name = "vscode"
    title = "VS Code"
    command = "code"
    home = "${XDG_CONFIG_HOME:-~/.config}/Code/User"
    if sys.platform == "darwin":
        home = "~/Library/Application Support/Code/User"
    project_files = Files(".vscode/mcp.json")
    user_files = Files("mcp.json")
    mcp_key = "servers"
    mcp_extras = {"type": "stdio"}
    events = {
        "SessionStart": Event("start"),
        "UserPromptSubmit": Event("prompt", mute=True),
        "PreToolUse": Event("before_tool"),
        "PostToolUse": Event("after_tool"),
        "PreCompact": Event("compacted", mute=True),
    }
    next_steps = "Restart it, and trust the `quire` server when it asks."

    def request(self, event: Event, payload: Json) -> Json:
        # It ignores matchers, so every tool's calls come.
        request = super().request(event, payload)
        given = table(request["tool_input"])
        return request | {
            "tool_input": {"filePath": _first_file(given)} | given,
            "session_id": request["session_id"] or text(payload.get("sessionId")),
            "tool_category": _CATEGORIES.get(request["tool"], "other"),
        }


def _first_file(given: Json) -> object:
    """Of a call that edits several."""
    several = given.get("files") or given.get("replacements")
    first = several[0] if several and isinstance(several, list) else None
    return text(first) or table(first).get("filePath")


HOST = VsCode()
