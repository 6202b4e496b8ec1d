"""One record through time: `log` and `expire`."""

from functools import partial
from typing import Annotated, Literal

import typer

from quire.cli import output
from quire.cli.calls import call, present
from quire.cli.commands.review import present_proposal
from quire.cli.options import RecordId, time_option
from quire.cli.render import timeline as render
from quire_protocol.methods import review, timeline

app = typer.Typer()


@app.command()
def log(
    id: RecordId,
    patch: Annotated[bool, typer.Option("--patch", "-p", help="Show what changed.")] = False,
) -> None:
    """List every version of a record, with when it was believed and when it was true."""
    present(timeline.LOG, partial(render.log, patch=patch), id=id)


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
        raise output.usage_error("--reason retract means that it was never true. Leave out --at.")
    present_proposal(call(review.EXPIRE, **ctx.params))
