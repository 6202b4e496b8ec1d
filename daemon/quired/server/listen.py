"""Claiming a home and its socket."""

import fcntl
import os
import socket
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quire_protocol import limits
from quire_protocol.address import DAEMON_LOCK, socket_path
from quire_protocol.errors import QuireError

_PATIENCE_SECONDS = 15


def claim(home: Path, *, has_socket: bool) -> int:
    """Become the one daemon of `home`, until this process ends. Returns the lock's descriptor.

    With `has_socket`, the home's socket was handed to us, so its being there means no rival.
    """
    lock = os.open(home / DAEMON_LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            # A daemon that has stopped listening will soon let go.
            if (not has_socket and _is_served(home)) or time.monotonic() > deadline:
                raise _taken(home) from None
            time.sleep(0.02)
    os.ftruncate(lock, 0)
    os.write(lock, f"{os.getpid()}\n".encode())
    return lock


def _taken(home: Path) -> QuireError:
    return QuireError("conflict", f"Another daemon serves {home}. `quire daemon stop` ends it.")


def _is_served(home: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return probe.connect_ex(socket_path(str(home))) == 0


@contextmanager
def listening(home: Path) -> Iterator[socket.socket]:
    """The home's socket. Only the holder of `claim` may call this: it replaces a leftover."""
    if _is_served(home):
        raise _taken(home)  # systemd holds it, for a daemon that it will start
    path = socket_path(str(home))
    Path(path).unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        os.chmod(path, 0o600)
        ours = os.stat(path)
        listener.listen(limits.CONNECTIONS)
        try:
            yield listener
        finally:
            # If the home was deleted and made again, the name now belongs to another daemon.
            if os.path.exists(path) and os.path.samestat(ours, os.stat(path)):
                os.unlink(path)


if sys.platform == "darwin":
    _PEER_OPTION, _PEER_LAYOUT = (0, socket.LOCAL_PEERCRED, 76), "II"  # version, uid
else:
    _PEER_OPTION, _PEER_LAYOUT = (socket.SOL_SOCKET, socket.SO_PEERCRED, 12), "iI"  # pid, uid


def peer_uid(connection: socket.socket) -> int:
    uid: int = struct.unpack_from(_PEER_LAYOUT, connection.getsockopt(*_PEER_OPTION))[1]
    return uid
