"""Serving clients, each in its own task, so that none can hold up another."""

import contextlib
import logging
import os
import socket

import trio

from quire_protocol import limits
from quire_protocol.errors import QuireError
from quired.core.abandonment import working_for
from quired.core.framing import LineBuffer, error_response
from quired.core.lifetime import Lifetime
from quired.server.dispatch import Dispatcher
from quired.server.listen import peer_uid

log = logging.getLogger(__name__)

_SEND_SECONDS = 30
# `unapplied` tells the client that it may send even a write again.
_STOPPING = QuireError("unavailable", "The daemon is stopping. Try again.", unapplied=True)


class Connections:
    def __init__(self, dispatcher: Dispatcher, lifetime: Lifetime) -> None:
        self._dispatcher = dispatcher
        self._lifetime = lifetime
        self._threads = trio.CapacityLimiter(limits.CONNECTIONS)
        self._open = 0

    async def accept(self, listener: socket.socket) -> None:
        """Serve until cancelled; then finish the requests under way, and start no more."""
        listener.setblocking(False)
        async with trio.open_nursery() as nursery:
            while True:
                await trio.lowlevel.wait_readable(listener)
                try:
                    connection, _ = listener.accept()
                except OSError as error:
                    log.warning("cannot accept a connection: %s", error)
                    await trio.sleep(0.1)
                else:
                    nursery.start_soon(self._serve, connection)

    async def _serve(self, connection: socket.socket) -> None:
        self._open += 1
        with connection, contextlib.suppress(OSError, trio.BrokenResourceError, trio.TooSlowError):
            try:
                stream = trio.SocketStream(trio.socket.from_stdlib_socket(connection))
                self._admit(connection)
                with working_for(connection):
                    await self._converse(stream)
            except QuireError as refusal:
                _farewell(connection, refusal)
            except trio.Cancelled:
                _farewell(connection, _STOPPING)
                raise
            finally:
                self._open -= 1

    def _admit(self, connection: socket.socket) -> None:
        if peer_uid(connection) != os.getuid():
            raise QuireError("access_denied", "This daemon belongs to another user.")
        if self._open > limits.CONNECTIONS:
            raise QuireError(
                "unavailable", f"The daemon has {limits.CONNECTIONS} connections. Close some."
            )

    async def _converse(self, stream: trio.SocketStream) -> None:
        lines = LineBuffer()
        async for data in stream:
            for line in lines.feed(bytes(data)):
                await self._answer(stream, line)
        for line in lines.feed(b"\n"):  # a last request may end with the stream
            await self._answer(stream, line)

    async def _answer(self, stream: trio.SocketStream, line: bytes) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        if self._lifetime.stopping.is_set():
            raise _STOPPING
        with trio.CancelScope(shield=True), self._lifetime.serving():
            rest = await trio.to_thread.run_sync(
                lambda: _send_some(stream, self._dispatcher.answer(line)), limiter=self._threads
            )
            with trio.fail_after(_SEND_SECONDS):
                await stream.send_all(rest)


def _send_some(stream: trio.SocketStream, answer: bytes) -> bytes:
    """Send as much as fits at once, and return the rest. Waking trio's thread first is slower."""
    try:
        return answer[os.write(stream.socket.fileno(), answer) :]
    except BlockingIOError:
        return answer


def _farewell(connection: socket.socket, error: QuireError) -> None:
    """Sent without waiting: on a busy machine, a time limit could pass before the attempt."""
    with contextlib.suppress(OSError):
        connection.send(error_response(error), socket.MSG_DONTWAIT)
