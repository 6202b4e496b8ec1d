"""`quire backup`."""

import os
from typing import Annotated, Any, cast

import typer

from quire.cli import output
from quire.cli.calls import call, present
from quire.cli.render import backup as render
from quire.display import revealed
from quire_protocol.errors import QuireError
from quire_protocol.methods import backups

app = typer.Typer(
    name="backup", help="Back up and restore all that git does not hold.", no_args_is_help=True
)


@app.command()
def create(
    keep: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many manual backups stay in the home.")
    ] = 3,
    path: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="PATH", help="Write this new file instead."),
    ] = None,
    sessions: Annotated[
        bool, typer.Option("--sessions/--no-sessions", help="Include the transcripts.")
    ] = True,
) -> None:
    """Take a backup, while agents go on writing, and print its path."""
    target = None if path is None else os.path.abspath(path)
    present(backups.CREATE, render.taken, output=target, keep=keep, sessions=sessions)


@app.command("list")
def list_backups() -> None:
    """List the backups in the home, the newest first."""
    present(backups.LIST, render.listing)


@app.command()
def restore(
    path: Annotated[str, typer.Argument(metavar="PATH", help="The backup.")],
    force: Annotated[bool, typer.Option("--force", help="Do not ask.")] = False,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="PART", help="Only memory, sessions or stores. Repeatable."),
    ] = None,
) -> None:
    """Go back to a backup. What it replaces is backed up first."""
    if set(only or ()) - {"memory", "sessions", "stores"}:
        raise output.usage_error("--only takes memory, sessions or stores.")
    source, parts = os.path.abspath(path), cast(Any, only)
    if not force:
        checked = call(backups.RESTORE, path=source, only=parts, dry_run=True)
        effect = f"This replaces {render.described(checked)}."
        if not output.is_interactive():
            raise output.usage_error(f"{effect} Add --force to go ahead.")
        typer.confirm(revealed(f"{effect} Go ahead?"), abort=True, err=True)
    plan = call(backups.RESTORE, path=source, only=parts)
    outcome = call(backups.LIST).last_restore  # the daemon that answers this has done it
    if not outcome or outcome.pre_restore != plan.pre_restore:
        raise QuireError("conflict", "Another restore ran meanwhile. See `quire backup list`.")
    if outcome.state == "failed":
        raise QuireError("unavailable", f"Nothing was restored. {outcome.error}")
    output.present(outcome, render.restored)
