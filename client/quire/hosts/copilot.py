"""Copilot CLI."""

from quire import wire
from quire.hosts import Event, Files, Host, Json, lines, load, table, text

_CATEGORIES = {"bash": "shell", "view": "read"} | dict.fromkeys(
    ("edit", "create", "apply_patch", "str_replace_editor"), "edit"
)


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    home = "${COPILOT_HOME:-~/.copilot}"
    project_files = Files(".github/mcp.json", ".github/hooks/quire.json")
    user_files = Files("mcp-config.json", "hooks/quire.json")
    mcp_extras = {"type": "local", "tools": ["*"]}
    # A command that exits with an error is a success to it.
    events = {
        "sessionStart": Event("start", held=True),  # a resumed session has lost this text
        "userPromptTransformed": Event("prompt"),
        "preToolUse": Event("before_tool", "|".join(_CATEGORIES)),
        "postToolUse": Event("after_tool", "bash"),
        "preCompact": Event("compact"),  # it compacts in the background, and may give up
        "sessionEnd": Event("end"),
    }
    hook_layout = "flat"
    hook_command_key = "bash"
    hook_extras = {"type": "command", "timeoutSec": 3}
    fails_closed = True
    hooks_switch = (("disableAllHooks",), True)
    next_steps = (
        "Restart it, and trust the folder. It asks before those of Quire's tools that write, and"
        " refuses them with -p, unless you add --allow-tool quire."
    )

    def sender(self, payload: Json) -> Host | None:
        return load("vscode") if "transcript_path" in payload else self

    def request(self, event: Event, payload: Json) -> Json:
        tool, given = text(payload.get("toolName")), payload.get("toolArgs")
        if isinstance(given, str) and given.startswith("{"):
            given = wire.decode(given.encode())
        return super().request(event, payload) | {
            "session_id": text(payload.get("parentAgentId") or payload.get("sessionId")),
            "subagent_id": text(payload.get("agentId")),
            "tool": tool,
            "tool_input": given,
            "tool_category": _CATEGORIES.get(tool or ""),
        }

    def output(self, payload: Json) -> str:
        return lines(table(payload.get("toolResult")).get("textResultForLlm"))

    def response(self, name: str, context: str, payload: Json) -> Json:
        if name != "userPromptTransformed":
            return {"additionalContext": context}
        # The only way to add to a prompt is to hand it back, whole.
        return {"modifiedTransformedPrompt": f"{payload['transformedPrompt']}\n\n{context}"}


HOST = Copilot()
