"""Pi."""

from quire.hosts import Files
from quire.hosts.scripted import ScriptedHost


class Pi(ScriptedHost):
    name = "pi"
    title = "Pi"
    home = "${PI_CODING_AGENT_DIR:-~/.pi/agent}"
    project_files = Files(".pi/mcp.json", ".pi/extensions/quire.js")
    user_files = Files("mcp.json", "extensions/quire.js")
    mcp_extras = {"exposure": "direct"}
    next_steps = (
        "Restart it, or type /reload. It reads a project's files once you trust the project."
    )


HOST = Pi()
