"""Cursor."""

from quire import wire
from quire.hosts import Event, Files, Host, Json, absolute, lines, table, text


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    home = "~/.cursor"
    project_files = Files(".cursor/mcp.json", ".cursor/hooks.json")
    user_files = Files("mcp.json", "hooks.json")
    mcp_extras = {"type": "stdio"}
    # It takes no context with a prompt or before a tool runs, so Quire speaks after a read.
    events = {
        "sessionStart": Event("start"),
        "postToolUse": Event("after_tool", "Shell|Read|Write"),
        "postToolUseFailure": Event("after_tool", "Shell", mute=True, failed=True),
        "preCompact": Event("compacted", mute=True),
        "sessionEnd": Event("end"),
    }
    hook_layout = "flat"
    hook_extras = {"timeout": 3}
    next_steps = "Restart it, and switch the `quire` server on in its MCP settings."

    def request(self, event: Event, payload: Json) -> Json:
        request = super().request(event, payload)
        # It starts a user's hooks in its own folder, and names the project in a list.
        roots = filter(None, map(absolute, payload.get("workspace_roots") or ()))
        return request | {
            "cwd": request["cwd"] or next(roots, None),
            "session_id": request["session_id"] or text(payload.get("conversation_id")),
        }

    def output(self, payload: Json) -> str:
        if payload.get("tool_name") != "Shell":
            return ""
        printed = text(payload.get("tool_output")) or ""
        streams = (
            table(wire.decode(printed.encode())) if printed.startswith('{"') else {"": printed}
        )
        return lines(payload.get("error_message"), *streams.values())

    def response(self, name: str, context: str, payload: Json) -> Json:
        return {"additional_context": context}


HOST = Cursor()
