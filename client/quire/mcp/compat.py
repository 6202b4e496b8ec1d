"""The nine tools of the reference memory server, over Quire's graph."""

import json
from typing import Any

from quire.mcp.tool import Action, Tool
from quire_protocol.method import Method
from quire_protocol.methods import graph_compat as methods

GRAPH_RESOURCE = {
    "name": "knowledge-graph",
    "uri": "memory://knowledge-graph",
    "description": "Every entity and relation.",
    "mimeType": "application/json",
}


def as_text(result: dict[str, Any]) -> str:
    """As the reference prints it: a delete's sentence, a lone list bare, or else the graph."""
    if "message" in result:
        return str(result["message"])
    shown = next(iter(result.values())) if len(result) == 1 else result
    return json.dumps(shown, ensure_ascii=False, indent=2)


def _tool(method: Method[..., Any, Any]) -> Tool:
    name = method.name.rpartition(".")[2]
    return Tool(
        name,
        method.summary,
        {name: Action(method)},
        destructive=name.startswith("delete_"),
        idempotent=True,
        declares_output=True,
        as_text=as_text,
    )


TOOLS = [_tool(method) for method in methods.TOOLS]
