"""The command line's connection to the daemon."""

import os
from functools import cache
from typing import Any

from quire.cli.output import note
from quire.cli.shared import shared
from quire.connection import Connection


def is_agent() -> bool:
    return os.environ.get("QUIRE_CALLER") == "agent"


def connect(*, autostart: bool = True) -> Connection:
    caller = "agent" if is_agent() else "human"
    return Connection(caller=caller, view=shared.view, autostart=autostart)


@cache
def _connection() -> Connection:
    return connect()


def call(method: str, /, **params: object) -> Any:
    """Call a method in the view that the command line chose."""
    daemon = _connection()
    try:
        return daemon.call(method, **params)
    finally:
        while daemon.notices:
            note(daemon.notices.pop(0))
