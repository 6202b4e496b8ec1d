"""`quire remote`."""

import os
from typing import Annotated

import typer

from quire.cli import output
from quire.cli.calls import call, present
from quire.cli.render import remote as render
from quire.cli.shared import shared
from quire_protocol.methods import remote as methods

app = typer.Typer(
    name="remote", help="Carry your records to your other machines.", no_args_is_help=True
)


@app.command()
def add(
    url: Annotated[
        str, typer.Argument(metavar="URL", help="A private git repository, only for Quire.")
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Say what will leave this machine, and sync on a schedule from then on."""
    if url and (":" not in url or os.path.exists(url)):
        url = os.path.abspath(os.path.expanduser(url))
    if yes or shared.json or not output.is_interactive():
        present(methods.ADD, render.leaving, url=url)
    else:
        render.leaving(call(methods.ADD, url=url, dry_run=True))
        typer.confirm("Go ahead?", abort=True, err=True)
        call(methods.ADD, url=url)
    output.note("Added. Run `quire remote sync`, or wait for the schedule.")


@app.command()
def sync() -> None:
    """Send this machine's changes, and take in those of the others."""
    present(methods.SYNC, render.synced)


@app.command()
def status() -> None:
    """Show what is carried, what is not sent yet, and what waits for a clone."""
    present(methods.STATUS, render.status)


@app.command()
def remove() -> None:
    """Stop syncing. The records stay, both here and on the remote."""
    present(methods.REMOVE, render.removed)
