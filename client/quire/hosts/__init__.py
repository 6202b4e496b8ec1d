"""The programs that Quire plugs into: one module for each, with its files, events and payloads.

Every hook loads this and one host, so these modules import next to nothing.
"""

from __future__ import annotations

import os
import sys

from quire_protocol.address import agent_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from quire_protocol.methods.hooks import Moment

Json = dict[str, "Any"]

NAMES = (
    "claude",
    "codex",
    "gemini",
    "opencode",
    "pi",
    "kimi",
    "copilot",
    "cursor",
    "vscode",
    "zed",
)

ARRIVALS = "hook-arrivals"
"""A folder in Quire's home, with a file for each host that its every hook touches."""

# The question is at one end or the other of a long paste, and so is the error of a long output.
_PROMPT_END_CHARACTERS = 1000
_OUTPUT_END_CHARACTERS = 8000


class Files:
    """Where a host reads its MCP servers, its hooks, and its skills unless it shares those."""

    def __init__(self, mcp: str, hooks: str | None = None, skills: str | None = None) -> None:
        self.mcp = mcp
        self.hooks = hooks
        self.skills = skills


class Event:
    """One of a host's events, and the moment of a conversation that it stands for."""

    def __init__(
        self,
        moment: Moment,
        matcher: str | None = None,
        *,
        mute: bool = False,
        held: bool = False,
        failed: bool = False,
    ) -> None:
        self.moment = moment
        self.matcher = matcher
        self.mute = mute
        """Whether the host drops what the hook says. The next hook that can speak then says it."""
        self.held = held
        """Whether text is better off with the next hook, so that `quire setup` adds `--hold`."""
        self.failed = failed
        """Whether it comes only after a call that failed."""


class Host:
    """The defaults are Claude Code's conventions, which most hosts follow."""

    name: str
    title: str
    command: str | None = None
    """Its program, if that is not called `name`."""
    home: str
    """Its own folder, for `agent_path`."""
    project_files: Files
    """Relative to the project's root."""
    mcp_key = "mcpServers"
    mcp_extras: dict[str, object] = {}
    mcp_command_is_list = False
    """Whether `command` holds the arguments too."""
    mcp_environment_key = "env"
    mcp_forwarding_key: str | None = None
    """Where to name the variables that a server inherits, in a host that withholds the rest."""
    events: dict[str, Event] = {}
    hook_layout: Literal["groups", "flat", "tables", "plugin"] = "groups"
    """Handlers in groups under their event, directly under it, or in one list; or a script."""
    hook_command_key = "command"
    hook_extras: dict[str, object] = {"type": "command", "timeout": 3}
    fails_closed = False
    """Whether it refuses a call or a prompt when a hook's program is missing."""
    hooks_switch: tuple[tuple[str, ...], bool] | None = None
    """A setting, and the value of it that turns every hook off."""
    next_steps = "Restart it."
    """What only the user can do, once `quire setup` has written the files."""

    @property
    def folder(self) -> str:
        return os.path.abspath(agent_path(self.home))

    @property
    def user_files(self) -> Files:
        """Relative to `folder`."""
        raise NotImplementedError

    def sender(self, payload: Json) -> Host | None:
        """Who really sent `payload`, since some hosts run others' hooks. None if it has its own."""
        return self

    def request(self, event: Event, payload: Json) -> Json:
        """The params of `v1.hook`. Nothing else is passed on, so a host cannot pose as a person."""
        return {
            "host": self.name,
            "moment": event.moment,
            "mute": event.mute,
            "cwd": absolute(payload.get("cwd")),
            "session_id": text(payload.get("session_id")),
            "subagent_id": text(payload.get("agent_id")),
            "source": text(payload.get("source")),
            "prompt": _ends(self.prompt(payload), _PROMPT_END_CHARACTERS),
            "tool": text(payload.get("tool_name")),
            "tool_input": payload.get("tool_input"),
            "output": _ends(self.output(payload), _OUTPUT_END_CHARACTERS),
            # A command that the user interrupted has not failed.
            "failed": (event.failed and not payload.get("is_interrupt")) or None,
        }

    def prompt(self, payload: Json) -> str:
        return text(payload.get("prompt")) or ""

    def output(self, payload: Json) -> str:
        """What a tool printed."""
        response = payload.get("tool_response")
        streams = map(table(response).get, ("stdout", "stderr"))
        return lines(payload.get("error"), response, *streams)

    def response(self, name: str, context: str, payload: Json) -> Json:
        """How to give the model `context` at the event `name`."""
        return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}


def load(name: str) -> Host:
    module = f"{__name__}.{name}"
    __import__(module)  # `importlib` is slow to load
    host: Host = sys.modules[module].HOST
    return host


def text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def lines(*values: object) -> str:
    """Those of `values` that are text, one below the other."""
    return "\n".join(filter(None, map(text, values)))


def absolute(value: object) -> str | None:
    return value if isinstance(value, str) and value.startswith("/") else None


def _ends(whole: str, length: int) -> str:
    return whole if len(whole) <= 2 * length else f"{whole[:length]}\n{whole[-length:]}"
