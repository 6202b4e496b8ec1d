"""Serving tools over stdio, with the official SDK."""

from collections.abc import Sequence
from typing import Any

import trio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from quire.connection import Connection
from quire.mcp import compat, native
from quire.mcp.tool import Tool
from quire_protocol import VERSION
from quire_protocol.errors import QuireError
from quire_protocol.methods.graph_compat import READ_GRAPH

# Hosts give up on a call after a minute, and an answer of ours says more than their time-out.
_CALL_SECONDS = 55


class Bridge:
    """Answers MCP requests by calling the daemon."""

    def __init__(self, tools: Sequence[Tool], folder: str | None, view: str | None) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._folder = folder
        self._view = view

    async def list_tools(self, _context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.describe() for tool in self._tools.values()])

    async def call_tool(
        self, _context: object, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := self._tools.get(call.name)) is None:
            offered = ", ".join(self._tools)
            raise MCPError(types.INVALID_PARAMS, f"No tool {call.name!r}. There are: {offered}.")
        try:
            action, params = tool.choose(call.arguments or {})
            result = await self._call(action.method.name, params)
        except QuireError as error:
            return types.CallToolResult(
                content=[types.TextContent(text=f"{error.code}: {error.message}")], is_error=True
            )
        result = action.condense(result) if action.condense else result
        structured = result if isinstance(result, dict) else {"items": result}
        return types.CallToolResult(
            content=[types.TextContent(text=tool.as_text(structured))],
            structured_content=structured,
            # A model that is not told so takes a refused proposal for a stored one.
            is_error=structured.get("outcome") == "invalid",
        )

    async def list_resources(self, _context: object, _params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[compat.GRAPH_RESOURCE])

    async def read_resource(
        self, _context: object, read: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if read.uri != compat.GRAPH_RESOURCE.uri:
            raise MCPError(
                types.INVALID_PARAMS, f"The one resource is {compat.GRAPH_RESOURCE.uri}."
            )
        try:
            text = compat.as_text(await self._call(READ_GRAPH.name, {}))
        except QuireError as error:
            raise MCPError(types.INTERNAL_ERROR, error.message) from None
        content = types.TextResourceContents(uri=read.uri, mime_type="application/json", text=text)
        return types.ReadResourceResult(contents=[content])

    async def _call(self, method: str, params: dict[str, Any]) -> Any:
        if self._view == "local" and "view" in params:
            raise QuireError("scope_denied", "This server was started with --local.")

        # A connection for each call: calls can overlap, and the daemon may come and go.
        def call() -> Any:
            with Connection(cwd=self._folder, view=self._view, timeout=_CALL_SECONDS) as daemon:
                return daemon.call(method, **params)

        return await trio.to_thread.run_sync(call, abandon_on_cancel=True)


def serve(*, as_server_memory: bool, read_only: bool, folder: str | None, view: str | None) -> None:
    """Serve until stdin ends."""
    tools = compat.TOOLS if as_server_memory else native.TOOLS
    if read_only:
        tools = [tool for tool in map(Tool.reading_only, tools) if tool.actions]
    bridge = Bridge(tools, folder, view)
    server: Server[Any] = Server(
        "quire",
        version=VERSION,
        instructions=None if as_server_memory else native.INSTRUCTIONS,
        on_list_tools=bridge.list_tools,
        on_call_tool=bridge.call_tool,
        on_list_resources=bridge.list_resources if as_server_memory else None,
        on_read_resource=bridge.read_resource if as_server_memory else None,
    )

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    trio.run(run)
