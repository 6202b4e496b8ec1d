"""Zed."""

import sys

from quire.hosts import Files, Host


class Zed(Host):
    name = "zed"
    title = "Zed"
    home = "~/.config/zed" if sys.platform == "darwin" else "${XDG_CONFIG_HOME:-~/.config}/zed"
    project_files = Files(".zed/settings.json")
    user_files = Files("settings.json")
    mcp_key = "context_servers"
    next_steps = "Nothing: it reads its settings again by itself."


HOST = Zed()
