"""`extract`."""

from typing import Annotated, Any

import typer

from quire.cli import options, output
from quire.cli.calls import call

app = typer.Typer()

_WAITING = ("requires_approval", "possible_overlap")


@app.command()
def extract(
    session: Annotated[
        str | None, typer.Argument(help="A session's id, or a part of it. By default, the latest.")
    ] = None,
    since: Annotated[str | None, options.time_option("Every session active since then.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what is found, and propose nothing.")
    ] = False,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Use the rules alone, not `extract.command`.")
    ] = False,
) -> None:
    """Turn a conversation into candidates that cite its messages."""
    if session and since:
        raise output.usage_error("Give a session or --since, not both.")
    result = call(
        "v1.extract", session=session, since=since, dry_run=dry_run, use_model=not no_model
    )
    output.present(result, _print_extraction)
    if result["model_failure"]:
        output.note(("error: ", "red"), result["model_failure"])
        raise typer.Exit(1)


def _print_extraction(result: dict[str, Any]) -> None:
    for each in result["found"]:
        output.row((each["record_id"] or "-")[-8:], each["outcome"], each["kind"], each["title"])
    read = output.count(len(result["sessions"]), "session")
    if waiting := sum(each["outcome"] in _WAITING for each in result["found"]):
        output.note(f"Read {read}: {output.count(waiting, 'new candidate')} for `quire inbox`.")
    else:
        output.note(f"Read {read}: no new candidates.")
