"""A connection to the daemon, which is started or replaced if need be."""

from __future__ import annotations

import os
import time

from quire import wire
from quire.channels import ChildChannel, SocketChannel, Unsent
from quire_protocol import VERSION
from quire_protocol.address import TRANSCRIPT_VARIABLES, default_home, socket_path
from quire_protocol.errors import QuireError
from quire_protocol.limits import REQUEST_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Self

    from quire_protocol.method import A, Method, P, R

_START_SECONDS = 60
# Before each new try. A daemon that is stopping goes on refusing until it has closed its socket.
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1, 2, 4)


class Connection:
    """Calls methods by their declarations, or by name with plain JSON. For one thread at a time.

    `timeout` bounds each call, including any start of the daemon. `environment` selects the home,
    and is what a daemon that this connection starts inherits.
    """

    def __init__(
        self,
        *,
        caller: str = "agent",
        cwd: str | None = None,
        view: str | None = None,
        timeout: float | None = None,
        autostart: bool = True,
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        self.home = default_home(environment)
        self.notices: list[str] = []
        self._context = {"caller": caller, "cwd": cwd or _working_folder(), "view": view}
        self._timeout = timeout
        self._autostart = autostart
        self._environment = environment
        self._channel: SocketChannel | ChildChannel | None = None
        self._deadline: float | None = None
        self._has_replaced = False

    def ask(self, method: Method[A, P, R], /, *args: A.args, **fields: A.kwargs) -> R:
        return self.send(method, method.params(*args, **fields))

    def send(self, method: Method[..., P, R], params: P) -> R:
        import msgspec

        arguments = msgspec.to_builtins(params)
        del arguments["caller"]  # the connection says who is calling
        return msgspec.convert(self.call(method.name, **arguments), method.result)

    def call(self, method: str, /, **params: object) -> Any:
        """Call by name, as hooks and searches do: loading a declaration takes longer than they do.

        Params that are None are left out.
        """
        self._deadline = self._timeout and time.monotonic() + self._timeout
        given = {name: value for name, value in params.items() if value is not None}
        for pause in (*_PAUSES, 0):
            try:
                if self._channel is None:
                    self._open()
                return self._exchange(method, given)
            except QuireError as error:
                # Only what the daemon says that it has not begun is sent again.
                if not (error.details.get("unapplied") and 0 < pause < self._patience()):
                    raise
                time.sleep(pause)
            except TimeoutError:
                raise QuireError(
                    "timeout", "The daemon did not answer in time. `quire doctor` checks it."
                ) from None
        raise AssertionError

    def close(self) -> None:
        if self._channel:
            self._channel.close()
            self._channel = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> None:
        if self._connect() and not self._is_outdated(self._hello()):
            return
        if not self._autostart:
            raise QuireError("unavailable", "The daemon is not running.", stopped=True)

        from quire import autostart

        self.close()
        with autostart.start_lock(self.home, self._patience()):
            if self._connect():
                if not self._is_outdated(self._hello()):
                    return
                self._has_replaced = True
                self._exchange("v1.daemon.stop", {"caller": "human"})
                self.close()
                autostart.running_pid(self.home, self._patience())
            try:
                autostart.start(self._daemon_environment(), self._patience())
            except QuireError as error:
                # Unless a hook that could wait no longer left a daemon starting, and that one won.
                if error.code != "unavailable" or not autostart.running_pid(self.home):
                    raise
        deadline = time.monotonic() + self._patience()
        while not self._connect():
            if time.monotonic() > deadline or not autostart.running_pid(self.home, 0.02):
                raise _lost(unapplied=True)
        self._hello()

    def _connect(self) -> bool:
        try:
            self._channel = SocketChannel(socket_path(self.home), self._seconds_left())
        except PermissionError:
            self._channel = ChildChannel(self._daemon_environment())
        except (FileNotFoundError, NotADirectoryError, ConnectionError):
            if not os.path.isdir(self.home) or os.access(self.home, os.W_OK):
                return False
            self._channel = ChildChannel(self._daemon_environment())  # no daemon could run here
        except BlockingIOError:
            raise TimeoutError from None  # its queue of connections is full
        return True

    def _hello(self) -> str:
        known = self._environment
        environment = {name: known[name] for name in TRANSCRIPT_VARIABLES if known.get(name)}
        # The daemon works in another folder. OpenCode has its own rule for a relative path.
        for name in environment.keys() - {"OPENCODE_DB"}:
            path = os.path.expanduser(environment[name])
            environment[name] = os.path.normpath(os.path.join(_working_folder() or "/", path))
        hello = self._exchange("v1.hello", {"environment": environment}, repeatable=True)
        self.notices += hello["notices"]
        return str(hello["version"])

    def _is_outdated(self, version: str) -> bool:
        if _numbers(version) >= _numbers(VERSION) or self._has_replaced or not self._autostart:
            return False

        from quire import autostart

        if not autostart.would_start_this_copy(self.home):
            self.close()
            raise QuireError(
                "unsupported_version",
                f"The service runs Quire {version}, and this is {VERSION}."
                " Run `quire service install` to have it run this copy.",
            )
        return True

    def _exchange(self, method: str, params: dict[str, object], repeatable: bool = False) -> Any:
        assert self._channel
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": self._context | params}
        try:
            line = wire.encode(request)
        except ValueError:
            raise QuireError("invalid_request", "A number cannot be NaN or infinite.") from None
        if len(line) > REQUEST_BYTES:
            raise QuireError(
                "input_too_large", f"A request may have {REQUEST_BYTES:,} bytes at most."
            )
        try:
            answer = self._channel.exchange(line, self._seconds_left())
        except Unsent:
            answer, repeatable = b"", True
        except BaseException:
            self.close()  # or the answer to an interrupted call would pass for the next one's
            raise
        response = wire.decode(answer) if answer else {}
        if "result" in response:
            return response["result"]
        if response.get("id") is None:
            self.close()
        if not response:
            raise _lost(unapplied=repeatable)
        details = response["error"]["data"]
        raise QuireError(details.pop("code"), response["error"]["message"], **details)

    def _seconds_left(self) -> float | None:
        return max(self._deadline - time.monotonic(), 0.001) if self._deadline else None

    def _patience(self) -> float:
        return self._seconds_left() or _START_SECONDS

    def _daemon_environment(self) -> dict[str, str]:
        return {**self._environment, "QUIRE_HOME": self.home}


def _lost(*, unapplied: bool) -> QuireError:
    return QuireError(
        "unavailable",
        "The daemon went away before it answered. If this was a write, check whether it was saved.",
        unapplied=unapplied,
    )


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]


def _working_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:
        return os.environ.get("PWD")  # it has been deleted, and only the shell remembers it
