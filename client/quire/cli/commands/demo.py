"""`quire demo`."""

import shlex
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from quire.cli import output
from quire.cli.commands.ui import Open, Port, show_pages
from quire.cli.shared import shared
from quire.connection import Connection
from quire.demo.project import Shop
from quire.throwaway import throwaway_environment
from quire_protocol.errors import QuireError
from quire_protocol.methods import store

app = typer.Typer()

_MISTAKEN = "pytest -q"
_TOUR = {
    "Work is handed over. Codex stopped a few hours ago, and any agent now starts with this.": (
        "brief"
    ),
    "A line of code leads back to the request behind it, and to the agent's reason.": (
        "why shop/stock.py:5"
    ),
    "Search finds what any agent was told or said.": (
        "search 'why did we decide against Elasticsearch?' --limit 1"
    ),
    # .ci/run takes this hit as proof that the model ran.
    "It also goes by meaning: this record has no word of the question.": (
        "search 'currency representation' --layer records --limit 1"
    ),
}


@app.command()
def demo(
    ui: Annotated[bool, typer.Option("--ui", help="Show it in the browser.")] = False,
    port: Port = 0,
    open_browser: Open = True,
) -> None:
    """Try Quire on a small invented project, in a throwaway home."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)  # so that the home is cleared away
    with throwaway_environment() as environment:
        shop = Shop(environment)
        connect = partial(Connection, caller="human", cwd=str(shop.folder), environment=environment)
        output.note("Reading an invented shop's history. The first run downloads a 23 MB model.")
        shop.build()
        with connect() as daemon:
            shop.remember(daemon)
            try:
                daemon.ask(store.SYNC, wait=True)
            except QuireError as error:
                output.note((error.message, "yellow"))
        if ui:
            show_pages(connect, port, open_browser=open_browser)
            return
        show = partial(_show, shop.folder, environment)
        show("Quire reads your agents' transcripts, and finds what keeps going wrong.", "mistakes")
        _remark(f"The next agent is about to run `{_MISTAKEN}`. A hook tells it first:")
        with connect(caller="agent") as daemon:
            output.present(_before_command(daemon), lambda told: output.prose(told["text"]))
        for remark, command in _TOUR.items():
            show(remark, command)
    output.note("\nNothing was kept. Next: `quire demo --ui`, or `quire setup` for your agents.")


def _before_command(daemon: Connection) -> Any:
    call = {"tool": "Bash", "tool_input": {"command": _MISTAKEN}}
    return daemon.call("v1.hook", host="claude", moment="before_tool", session_id="next", **call)


def _show(folder: Path, environment: dict[str, str], remark: str, command: str) -> None:
    _remark(remark, (f"\n$ quire {command}", "bold"))
    quire = [sys.executable, "-m", "quire", "--color", shared.color, *["--json"] * shared.json]
    words = [*quire, *shlex.split(command)]
    if subprocess.run(words, cwd=folder, env=environment, stdin=subprocess.DEVNULL).returncode:
        raise typer.Exit(1)


def _remark(remark: str, *more: output.Span) -> None:
    tell = output.note if shared.json else output.prose
    tell((f"\n# {remark}", "green"), *more)
