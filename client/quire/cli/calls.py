"""The command line's connection to the daemon."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from quire.cli import output
from quire.cli.shared import shared
from quire.connection import Connection
from quire.shells import sign_of_agent
from quire_protocol.errors import QuireError

if TYPE_CHECKING:
    from quire_protocol.method import A, Method, P, R


_sign_of_agent = cache(sign_of_agent)


def is_agent() -> bool:
    return _sign_of_agent() is not None


def require_person(action: str) -> None:
    """For what a command does by itself, where no daemon can refuse it."""
    if is_agent():
        raise _refusal(f"Only a person may {action}.")


def _refusal(cause: str) -> QuireError:
    return QuireError(
        "permission_denied",
        f"{cause} This is an agent's shell ({_sign_of_agent()})."
        " Ask the user to run this command in a terminal of their own.",
    )


def connect(*, autostart: bool = True, timeout: float | None = None) -> Connection:
    caller = "agent" if is_agent() else "human"
    return Connection(caller=caller, view=shared.view, autostart=autostart, timeout=timeout)


_connection = cache(connect)


def call_by_name(method: str, /, **params: object) -> Any:
    """Call a method in the view that the command line chose, without loading its declaration."""
    with _reporting_notices() as daemon:
        return daemon.call(method, **params)


def call(method: Method[A, P, R], /, *args: A.args, **fields: A.kwargs) -> R:
    with _reporting_notices() as daemon:
        return daemon.ask(method, *args, **fields)


def present(
    method: Method[A, P, R], render: Callable[[R], None], /, *args: A.args, **fields: A.kwargs
) -> None:
    """Call a method, and print its result."""
    output.present(call(method, *args, **fields), render)


@contextmanager
def _reporting_notices() -> Iterator[Connection]:
    daemon = _connection()
    try:
        yield daemon
    except QuireError as error:
        if error.code == "permission_denied" and is_agent():
            raise _refusal(error.message) from None
        raise
    finally:
        while daemon.notices:
            output.note(daemon.notices.pop(0))
