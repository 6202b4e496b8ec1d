"""Whether a host really runs the hooks that it was given. Some skip them without a word."""

from datetime import UTC, datetime
from pathlib import Path

from quire.connection import Connection
from quire.display import local_time
from quire.hosts import ARRIVALS, Host
from quire.setup import plan
from quire_protocol.address import default_home
from quire_protocol.errors import QuireError
from quire_protocol.methods import sessions
from quire_protocol.methods.store import Finding
from quire_protocol.times import stamp


def arrival(host: Host, roots: list[Path | None]) -> Finding | None:
    """`roots` are the places in which the host is connected. None is the user's."""
    hooked = [root for root in roots if plan.hooked(host, root)]
    mark = Path(default_home(), ARRIVALS, host.name)
    if roots and mark.exists():
        message = f"The last hook of {host.title} arrived at {local_time(_changed(mark))}."
        return Finding("wiring", "info", message)
    if not hooked:
        return None
    path = plan.hooks_file(host, None)
    if path and None in hooked and _has_worked_since(host, _changed(path)):
        message = f"{host.title} has been used since it was connected, but no hook has arrived."
        return Finding("wiring", "warning", message, host.next_steps)
    return Finding("wiring", "info", f"No hook of {host.title} has arrived yet.", host.next_steps)


def _changed(path: Path) -> str:
    return stamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))


def _has_worked_since(host: Host, time: str) -> bool:
    try:
        with Connection(caller="human", view="global") as daemon:
            latest = daemon.ask(sessions.LIST, source=host.name, limit=1).sessions
    except QuireError:
        return False  # the daemon's own findings say what is wrong with it
    return any((each.started_at or "") > time for each in latest)
