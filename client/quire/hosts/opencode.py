"""OpenCode."""

import os

from quire.hosts import Files
from quire.hosts.scripted import ScriptedHost


class OpenCode(ScriptedHost):
    name = "opencode"
    title = "OpenCode"
    home = "${XDG_CONFIG_HOME:-~/.config}/opencode"
    project_files = Files(".opencode/opencode.json", ".opencode/plugins/quire.js")
    mcp_key = "mcp"
    mcp_extras = {"type": "local"}
    mcp_command_is_list = True
    mcp_environment_key = "environment"

    @property
    def user_files(self) -> Files:
        # It merges the two spellings, so ours goes in the plain one unless only the other exists.
        plain, commented = f"{self.folder}/opencode.json", f"{self.folder}/opencode.jsonc"
        settings = commented if os.path.exists(commented) and not os.path.exists(plain) else plain
        return Files(settings, "plugins/quire.js")


HOST = OpenCode()
