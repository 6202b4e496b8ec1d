"""One record through time: `log` and `expire`."""

from datetime import datetime
from typing import Annotated, Any, Literal

import typer

from quire.cli import output
from quire.cli.calls import call
from quire.cli.options import RecordId, time_option
from quire.cli.review import present_proposal
from quire.cli.reviewing import diff_spans

app = typer.Typer()


@app.command()
def log(
    id: RecordId,
    patch: Annotated[bool, typer.Option("--patch", "-p", help="Show what changed.")] = False,
) -> None:
    """List every version of a record, with when it was believed and when it was true."""

    def render(history: dict[str, Any]) -> None:
        for each in history["versions"]:
            record = each["record"]
            name = f"v{each['version']} {each['change']}"
            output.say((name, "cyan"), "  ", (record["title"], "bold"))
            output.say(("   believed  ", "dim"), interval(each["known_from"], each["known_to"]))
            output.say(("   true      ", "dim"), interval(each["valid_from"], each["valid_to"]))
            if record["vouched_by"]:
                output.say(("   vouched   ", "dim"), record["vouched_by"])
            for text, style in diff_spans(each["diff"]) if patch else ():
                output.say("   ", (text, style))
        if gone := history["versions"][-1]["known_to"]:
            output.say(("gone", "cyan"), f"  Its file vanished or broke at {local(gone)}.")
        for successor in history["superseded_by"]:
            output.say("Replaced by ", (successor[-8:], "cyan"), ".")

    output.present(call("v1.records.log", id=id), render)


@app.command()
def expire(
    ctx: typer.Context,
    id: RecordId,
    reason: Annotated[
        Literal["no_longer_valid", "retract"],
        typer.Option(help="It has stopped being true; or it never was."),
    ] = "no_longer_valid",
    at: Annotated[str | None, time_option("When it stopped being true. By default, now.")] = None,
    note: Annotated[str | None, typer.Option(help="Why, if an agent asks for review.")] = None,
) -> None:
    """Take a record out of recall because it is no longer true, or never was."""
    if at and reason == "retract":
        raise output.usage_error("What is retracted was never true, so --at does not apply.")
    present_proposal(call("v1.records.expire", **ctx.params))


def local(stamp: str) -> str:
    try:
        return datetime.fromisoformat(stamp).astimezone().strftime("%Y-%m-%d %H:%M:%S")
    except (ValueError, OverflowError):
        return stamp  # at the edge of the calendar


def interval(start: str | None, end: str | None) -> str:
    if start and end:
        return "never" if start >= end else f"{local(start)} to {local(end)}"
    if end:
        return f"until {local(end)}"
    return f"from {local(start)}" if start else "always"
