"""`quire mcp`: the daemon's methods as MCP tools. It always calls as an agent."""
