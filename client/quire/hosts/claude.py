"""Claude Code."""

import os

from quire.hosts import Event, Files, Host, Json, load
from quire_protocol.address import agent_path


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    home = "${CLAUDE_CONFIG_DIR:-~/.claude}"
    project_files = Files(".mcp.json", ".claude/settings.json", ".claude/skills")
    mcp_extras = {"type": "stdio"}
    events = {
        "SessionStart": Event("start"),
        "UserPromptSubmit": Event("prompt"),
        "PreToolUse": Event("before_tool", "Bash|Read|Edit|MultiEdit|NotebookEdit|Write"),
        # A pipe hides a command's status, so what seems a success is read too.
        "PostToolUse": Event("after_tool", "Bash"),
        "PostToolUseFailure": Event("after_tool", "Bash", failed=True),
        "PreCompact": Event("compact"),
        "SessionEnd": Event("end"),
    }
    hooks_switch = (("disableAllHooks",), True)
    next_steps = (
        "Restart it, and trust the folder. It asks before each of Quire's tools, and refuses them"
        " with -p, until you allow `mcp__quire` in /permissions or with --allowedTools."
    )

    @property
    def user_files(self) -> Files:
        servers = os.path.abspath(agent_path("${CLAUDE_CONFIG_DIR:-~}/.claude.json"))
        return Files(servers, "settings.json", "skills")

    def sender(self, payload: Json) -> Host | None:
        if "cursor_version" in payload:
            return None
        if "timestamp" not in payload:
            return self
        # Claude Code sends no time. Of those that do, only Copilot CLI sends no transcript.
        if "transcript_path" not in payload:
            return None
        return load("gemini" if "GEMINI_PROJECT_DIR" in os.environ else "vscode")


HOST = Claude()
