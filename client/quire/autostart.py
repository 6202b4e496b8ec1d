"""Starting the daemon of a home, and ending it."""

import fcntl
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from quire.channels import DAEMON_COMMAND
from quire_protocol.address import DAEMON_LOCK
from quire_protocol.errors import QuireError

if TYPE_CHECKING:
    from quire.service.service import Service

SERVICE_LINK = "service"
_STOP_SECONDS = 20


@contextmanager
def start_lock(home: str, seconds: float) -> Iterator[None]:
    """Held while a client starts or replaces the daemon, so that the others wait for it."""
    try:
        os.makedirs(home, mode=0o700, exist_ok=True)
        lock = os.open(os.path.join(home, "start.lock"), os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        message = f"Cannot use {home}: {error.strerror}. Set QUIRE_HOME to a folder of your own."
        raise QuireError("unavailable", message) from None
    try:
        if not _acquire(lock, fcntl.LOCK_EX, seconds):
            raise QuireError("timeout", "Another client is still starting the daemon. Try again.")
        yield
    finally:
        os.close(lock)


def start(environment: dict[str, str], seconds: float) -> None:
    """Start a daemon that outlives us, and return once it is listening."""
    home = environment["QUIRE_HOME"]
    service = _service(home)
    if service is None:
        _spawn(environment, seconds)
        return
    try:
        service.start(home, seconds)
    except QuireError as error:
        way_out = "`quire service uninstall` returns to starting the daemon on demand."
        raise QuireError(error.code, f"{error.message} {way_out}") from None


def _spawn(environment: dict[str, str], seconds: float) -> None:
    daemon = subprocess.Popen(
        [*DAEMON_COMMAND, "--on-demand"],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    assert daemon.stderr
    with daemon.stderr as complaints:
        # It closes this pipe once it is ready, or says why it is not.
        if not select.select([complaints], [], [], seconds)[0]:
            raise QuireError("timeout", "The daemon is still starting. Try again in a moment.")
        complaint = complaints.read().decode(errors="replace").strip()
    if complaint.startswith(("quired: ", "Traceback")) or "\nquired: " in complaint:
        daemon.wait()
        cause = complaint.splitlines()[-1].removeprefix("quired: ")
        raise QuireError("unavailable", f"The daemon did not start. {cause}")
    daemon.returncode = 0  # it is meant to outlive this object, which would otherwise warn of that


def stop(home: str) -> int | None:
    """End the daemon of `home`, and wait for that. Returns its pid, or None if there was none."""
    pid = running_pid(home)
    if service := _service(home):
        with suppress(QuireError):  # a signal works without the manager
            service.stop()
    if pid is None or running_pid(home) != pid:
        return pid
    for kind in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(pid, kind)
        if running_pid(home, _STOP_SECONDS) != pid:
            break
    return pid


def would_start_this_copy(home: str) -> bool:
    """False if a service runs another copy of Quire, which replacing its daemon cannot change."""
    service = _service(home)
    return service is None or service.runs_this_copy()


def running_pid(home: str, patience: float = 0) -> int | None:
    """The daemon of `home`, if it is still there after `patience` seconds.

    Only the holder of the lock counts, so a leftover pid that now names another process is ignored.
    """
    try:
        lock = os.open(os.path.join(home, DAEMON_LOCK), os.O_RDONLY)
    except OSError:
        return None
    try:
        # Shared, or two who look at once would take each other for the daemon.
        is_free = _acquire(lock, fcntl.LOCK_SH, patience)
        return None if is_free else int(os.read(lock, 32) or 0) or None
    finally:
        os.close(lock)


def _service(home: str) -> "Service | None":
    if not os.path.lexists(os.path.join(home, SERVICE_LINK)):
        return None
    from quire.service.install import installed

    return installed(home)


def _acquire(lock: int, kind: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(lock, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.01)
        else:
            return True
