"""Codex."""

from quire.hosts import Event, Files, Host, Json


class Codex(Host):
    name = "codex"
    title = "Codex"
    home = "${CODEX_HOME:-~/.codex}"
    project_files = Files(".codex/config.toml", ".codex/hooks.json")
    user_files = Files("config.toml", "hooks.json")
    mcp_key = "mcp_servers"
    mcp_forwarding_key = "env_vars"
    # It reads files with shell commands, and says nothing of a command's status.
    events = {
        "SessionStart": Event("start"),
        "UserPromptSubmit": Event("prompt"),
        "PreToolUse": Event("before_tool", "Bash|apply_patch"),
        "PostToolUse": Event("after_tool", "Bash"),
        "PreCompact": Event("compact"),
        "SessionEnd": Event("end"),
    }
    hooks_switch = (("features", "hooks"), False)
    next_steps = (
        "Start `codex`, trust the folder, and approve the new hooks (/hooks). Until then it runs"
        " none of them, and `codex exec` does not say so."
    )

    def request(self, event: Event, payload: Json) -> Json:
        # To hooks, and nowhere else, it calls every shell tool by Claude Code's name.
        category = "shell" if payload.get("tool_name") == "Bash" else None
        return super().request(event, payload) | {"tool_category": category}


HOST = Codex()
