"""Copilot CLI. A session is a folder: a log of events, and `workspace.yaml`, which names it."""

from quired.layers.sessions.providers.copilot.events import TOOLS, Events
from quired.layers.sessions.providers.copilot.workspace import Workspace
from quired.layers.sessions.providers.provider import Provider


class Copilot(Provider):
    source = "copilot"
    toolset = TOOLS
    resume = ("copilot", "--resume={session}")
    homes = ("${COPILOT_HOME:-~/.copilot}",)
    inside = ("session-state",)
    depth = 1
    layout = {r"[^/]+(/events)?\.jsonl": Events, r"[^/]+/workspace\.yaml": Workspace}
