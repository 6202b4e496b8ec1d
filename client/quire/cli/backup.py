"""`quire backup`."""

import os
from typing import Annotated, Any

import typer

from quire.cli import output
from quire.cli.calls import call
from quire.cli.output import count
from quire_protocol.errors import QuireError

app = typer.Typer()
backup = typer.Typer(help="Back up and restore all that git does not hold.", no_args_is_help=True)
app.add_typer(backup, name="backup")


@backup.command()
def create(
    keep: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many manual backups stay in the home.")
    ] = 3,
    path: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="PATH", help="Write this new file instead."),
    ] = None,
    sessions: Annotated[bool, typer.Option("--sessions", help="Include the transcripts.")] = False,
) -> None:
    """Take a backup, while agents go on writing, and print its path."""

    def render(taken: dict[str, Any]) -> None:
        output.say(taken["backup"]["path"])
        for removed in taken["removed"]:
            output.note((f"Removed {removed}", "dim"))

    target = None if path is None else os.path.abspath(path)
    output.present(call("v1.backups.create", output=target, keep=keep, sessions=sessions), render)


@backup.command("list")
def list_backups() -> None:
    """List the backups in the home, the newest first."""

    def render(found: dict[str, Any]) -> None:
        for each in found["backups"]:
            size = f"{each['bytes'] / 1e6:,.1f} MB"
            output.row(each["created_at"], ",".join(each["parts"]), size, each["path"])
        for path in found["unreadable"]:
            output.note(("warning: ", "yellow"), f"{path} cannot be read as a backup.")
        if not found["backups"]:
            output.note("There is no backup yet. `quire backup create` takes one.")

    output.present(call("v1.backups.list"), render)


@backup.command()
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
    wanted = {"path": os.path.abspath(path), "only": only}
    if not force:
        _confirm(call("v1.backups.restore", dry_run=True, **wanted))
    plan = call("v1.backups.restore", **wanted)
    outcome = call("v1.backups.list")["last_restore"]  # the daemon that answers this has done it
    if not outcome or outcome["pre_restore"] != plan["pre_restore"]:
        raise QuireError("conflict", "Another restore ran meanwhile. See `quire backup list`.")
    if outcome["state"] == "failed":
        raise QuireError("unavailable", f"Nothing was restored. {outcome['error']}")
    output.present(outcome, _print_restored)


def _confirm(plan: dict[str, Any]) -> None:
    effect = f"This replaces {_describe(plan)}."
    if not output.is_interactive():
        raise output.usage_error(f"{effect} Add --force to go ahead.")
    typer.confirm(output.printable(f"{effect} Go ahead?"), abort=True, err=True)


def _describe(plan: dict[str, Any]) -> str:
    names = {
        "memory": "memory.db",
        "sessions": "sessions.db",
        "stores": f"the stores ({count(plan['backup']['files'], 'file')})",
    }
    parts = ", ".join(names[part] for part in plan["parts"])
    return f"{parts} with the backup of {plan['backup']['created_at']}"


def _print_restored(outcome: dict[str, Any]) -> None:
    output.say(f"Replaced {_describe(outcome)}.")
    output.note(f"What was there before is in {outcome['pre_restore']}")
    for skipped in outcome["skipped"]:
        output.note(("not restored: ", "yellow"), skipped)
