"""The two ways to reach a daemon: its socket, or the pipes of a read-only child."""

from __future__ import annotations

import _socket  # `socket` loads `enum` and more, which the quick commands cannot afford
import sys

from quire_protocol.errors import QuireError

DAEMON_COMMAND = (sys.executable, "-P", "-m", "quired")


class Unsent(Exception):
    """The daemon had hung up before it could read the request."""


class SocketChannel:
    def __init__(self, path: str, timeout: float | None) -> None:
        self._socket = _socket.socket(_socket.AF_UNIX)
        self._farewell = b""
        """What came behind the last answer. The daemon reads nothing after saying it."""
        try:
            self._socket.settimeout(timeout)
            self._socket.connect(path)
        except OSError:
            self._socket.close()
            raise

    def exchange(self, line: bytes, timeout: float | None) -> bytes:
        """Send a line, and return the answer: nothing, if the daemon hung up without one."""
        if self._farewell:
            raise Unsent
        self._socket.settimeout(timeout)
        try:
            self._socket.sendall(line)
        except ConnectionError:
            # A line that did not arrive whole was not acted on, so it may be sent again.
            raise Unsent from None
        answer = bytearray()
        try:
            while not answer.endswith(b"\n") and (data := self._socket.recv(1 << 16)):
                answer += data
        except ConnectionError:
            pass
        first, newline, self._farewell = bytes(answer).partition(b"\n")
        return first if newline else b""

    def close(self) -> None:
        self._socket.close()


class ChildChannel:
    """For sandboxes that deny Unix sockets: the daemon's handlers in a child that only reads."""

    def __init__(self, environment: dict[str, str]) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        command = [*DAEMON_COMMAND, "--stdio", "--read-only"]
        self._child = Popen(command, env=environment, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)

    def exchange(self, line: bytes, timeout: float | None) -> bytes:
        import contextlib
        import select

        stdin, stdout = self._child.stdin, self._child.stdout
        assert stdin and stdout
        # A child that could not start has left its reason as an answer.
        with contextlib.suppress(BrokenPipeError):
            stdin.write(line)
            stdin.flush()
        if not select.select([stdout], [], [], timeout)[0]:
            raise TimeoutError
        if answer := stdout.readline():
            return answer
        raise QuireError(
            "unavailable",
            "The daemon cannot be reached from this sandbox, and reading without it failed."
            " Run `quired --stdio --read-only` here to see why, or use Quire's MCP tools.",
        )

    def close(self) -> None:
        import contextlib

        with contextlib.suppress(BrokenPipeError), self._child:
            self._child.kill()
