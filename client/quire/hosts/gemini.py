"""Gemini CLI."""

from quire.hosts import Event, Files, Host, Json, lines, table


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    home = "${GEMINI_CLI_HOME:-~}/.gemini"
    project_files = Files(".gemini/settings.json", ".gemini/settings.json")
    user_files = Files("settings.json", "settings.json")
    events = {
        # With -p it puts this text ahead of the prompt, and on resuming it drops both.
        "SessionStart": Event("start", held=True),
        "BeforeAgent": Event("prompt"),
        "BeforeTool": Event("before_tool", "run_shell_command|replace|write_file", mute=True),
        "AfterTool": Event("after_tool", "run_shell_command|read_file|replace|write_file"),
        # Unless it is manual, this comes before every call of the model.
        "PreCompress": Event("compact", "manual"),
        "SessionEnd": Event("end"),
    }
    hook_extras = {"type": "command", "timeout": 3000}
    fails_closed = True
    hooks_switch = (("hooksConfig", "enabled"), False)
    next_steps = (
        "Restart it, and trust the folder: in any other it turns MCP off. With -p it offers Quire's"
        " tools only if you add --allowed-mcp-server-names quire or --yolo."
    )

    def prompt(self, payload: Json) -> str:
        # With -p, what the hooks said at the start comes first.
        prompt = super().prompt(payload)
        is_prefaced = prompt.startswith("<hook_context>")
        return prompt.partition("</hook_context>")[2].lstrip() if is_prefaced else prompt

    def output(self, payload: Json) -> str:
        if payload.get("tool_name") != "run_shell_command":
            return ""
        return lines(table(payload.get("tool_response")).get("llmContent"))


HOST = Gemini()
