"""`quire daemon`."""

import time
from collections import deque
from pathlib import Path
from typing import Annotated

import typer

from quire import autostart
from quire.cli import output
from quire.cli.calls import connect, present, require_person
from quire.cli.render import admin as render
from quire_protocol.address import LOG, default_home, socket_path
from quire_protocol.errors import QuireError
from quire_protocol.methods import daemon as daemon_methods

app = typer.Typer(
    name="daemon", help="Control the daemon. Any command starts it.", no_args_is_help=True
)


@app.command()
def start() -> None:
    """Start the daemon, unless it is running."""
    present(daemon_methods.STATUS, render.daemon_status)


@app.command()
def stop() -> None:
    """Let the daemon finish the requests under way, and end it."""
    pid = _stop()
    message = f"Stopped process {pid}." if pid else "The daemon is not running."
    output.present({"stopped": pid is not None, "pid": pid}, lambda _: output.note(message))


@app.command()
def restart() -> None:
    """Stop the daemon and start it again, which rereads config.toml."""
    _stop()
    start()


@app.command()
def status() -> None:
    """Describe the daemon, without starting it. Exits 1 if it is not running."""
    try:
        with connect(autostart=False) as connection:
            output.present(connection.ask(daemon_methods.STATUS), render.daemon_status)
    except QuireError as error:
        if not error.details.get("stopped"):
            raise
        home = default_home()
        stopped = {"running": False, "pid": None, "socket": socket_path(home), "home": home}
        output.present(stopped, lambda _: output.say("The daemon is not running."))
        raise typer.Exit(1) from None


@app.command()
def logs(
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="How many to show.")] = 50,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on as it grows.")] = False,
) -> None:
    """Print the end of the daemon's log."""
    require_person("read the log, which tells of every project")
    path = Path(default_home(), LOG)
    data = path.read_bytes() if path.exists() else b""
    tail = list(deque(data.decode(errors="replace").splitlines(), lines))
    output.present({"path": str(path), "lines": tail}, lambda _: output.say("\n".join(tail)))
    while follow:
        time.sleep(0.5)
        seen, data = data, path.read_bytes() if path.exists() else b""
        output.say(data.removeprefix(seen).decode(errors="replace"), end="")


def _stop() -> int | None:
    # By signal, which also reaches a daemon that no longer answers.
    require_person("stop the daemon")
    return autostart.stop(default_home())
