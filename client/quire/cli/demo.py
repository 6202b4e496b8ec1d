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
from quire.cli.shared import shared
from quire.cli.ui import Open, Port, show_pages
from quire.connection import Connection
from quire.demo.project import set_up
from quire.throwaway import throwaway_environment
from quire_protocol.errors import QuireError

app = typer.Typer()

_TOUR = {
    "A question in plain words finds the record that answers it.": (
        "search 'how do we represent money?' --limit 1"
    ),
    "So does one that only a past conversation answers, whichever agent had it.": (
        "search 'why did we decide against Elasticsearch?' --limit 2"
    ),
    "A record whose code has changed since says so.": (
        "search 'when is a cart deleted?' --layer records --limit 1"
    ),
    "An agent has proposed the correction, which waits for a person.": "inbox",
}
_BUDGET = 40
_CONTEXT = f"context 'an item was sold twice' --budget {_BUDGET}"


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
        folder = Path(environment["HOME"], "shop")
        connect = partial(Connection, caller="human", cwd=str(folder), environment=environment)
        output.note("Indexing an invented shop. The first run downloads a 23 MB model.")
        with connect() as daemon:
            set_up(folder, daemon)
            try:
                daemon.call("v1.store.sync", wait=True)
            except QuireError as error:
                output.note((error.message, "yellow"))
        if ui:
            show_pages(connect, port, open_browser=open_browser)
            return
        _tour(folder, environment)
        with connect(caller="agent") as daemon:
            _heading("Agents get context within a budget, with a receipt. Abridged:", _CONTEXT)
            context = daemon.call("v1.context", query=shlex.split(_CONTEXT)[1], budget=_BUDGET)
            output.present(context, _print_context)
    output.note("\nThat home is gone. Next: `quire demo --ui`, or `quire setup` for your agents.")


def _tour(folder: Path, environment: dict[str, str]) -> None:
    quire = [sys.executable, "-m", "quire", "--color", shared.color, *["--json"] * shared.json]
    for remark, command in _TOUR.items():
        _heading(remark, command)
        words = [*quire, *shlex.split(command)]
        if subprocess.run(words, cwd=folder, env=environment, stdin=subprocess.DEVNULL).returncode:
            raise typer.Exit(1)


def _heading(remark: str, command: str) -> None:
    tell = output.note if shared.json else output.say
    tell((f"\n# {remark}\n", "dim"), (f"$ quire {command}", "bold"))


def _print_context(context: dict[str, Any]) -> None:
    for block in context["blocks"]:
        output.say(("[{layer}, {receipt_state}] ".format(**block), "cyan"), block["text"])
    outcome = "{used_tokens} of {budget} words, {retrieval_mode} retrieval, receipt {receipt_id}"
    output.say((outcome.format(**context["receipt"]), "dim"))
