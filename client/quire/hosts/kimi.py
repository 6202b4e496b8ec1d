"""Kimi Code."""

from quire.hosts import Event, Files, Host, Json, lines, table


class Kimi(Host):
    name = "kimi"
    title = "Kimi Code"
    home = "${KIMI_CODE_HOME:-~/.kimi-code}"
    project_files = Files(".kimi-code/mcp.json")
    user_files = Files("mcp.json", "config.toml")
    # It takes context only with a prompt.
    events = {
        "SessionStart": Event("start", mute=True),
        "UserPromptSubmit": Event("prompt"),
        "PreToolUse": Event("before_tool", "Read|Edit|Write", mute=True),
        "PostToolUse": Event("after_tool", "Bash", mute=True),
        "PostToolUseFailure": Event("after_tool", "Bash", mute=True, failed=True),
        "PostCompact": Event("compacted", mute=True),
        "SessionEnd": Event("end"),
    }
    hook_layout = "tables"
    hook_extras = {"timeout": 3}
    next_steps = "Restart it. It starts a project's MCP servers once you trust the folder."

    def prompt(self, payload: Json) -> str:
        parts = payload.get("prompt")
        if not isinstance(parts, list):
            return super().prompt(payload)
        return lines(*(table(part).get("text") for part in parts))

    def output(self, payload: Json) -> str:
        error = payload.get("error")
        return lines(error, table(error).get("message"), payload.get("tool_output"))

    def response(self, name: str, context: str, payload: Json) -> Json:
        return {"message": context}


HOST = Kimi()
