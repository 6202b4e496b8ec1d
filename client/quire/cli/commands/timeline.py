"""`quire timeline`: all of memory through time."""

from functools import partial
from typing import Annotated, Literal

import typer

from quire.cli import options
from quire.cli.calls import present
from quire.cli.render import timeline as render
from quire_protocol.methods import timeline

app = typer.Typer(
    name="timeline", help="Ask what was believed or true at some time.", no_args_is_help=True
)

Limit = Annotated[int, typer.Option(min=1, help="The most rows.")]


@app.command()
def snapshot(
    ctx: typer.Context,
    time: Annotated[
        str,
        typer.Argument(parser=options.moment, metavar="[TIME]", help="A date, 3d, yesterday 15:00"),
    ] = "now",
    mode: Annotated[
        Literal["known_at", "valid_at"],
        typer.Option(help="What was believed then; or what was true then, by what is known now."),
    ] = "known_at",
    kinds: options.Kinds = None,
    include_future: options.IncludeFuture = False,
    limit: Limit = 50,
) -> None:
    """List the records and entities as they were at a time."""
    present(timeline.SNAPSHOT, partial(render.snapshot, limit=limit), **ctx.params)


@app.command()
def changes(
    ctx: typer.Context,
    since: Annotated[str, options.time_option("The time to compare with.")] = "1h",
    kinds: options.Kinds = None,
    limit: Limit = 50,
) -> None:
    """List what is new, changed and removed since a time."""
    present(timeline.CHANGES, render.changes, **ctx.params)


@app.command()
def late(
    ctx: typer.Context,
    min_delay_minutes: Annotated[int, typer.Option(min=0, help="The least lag.")] = 30,
    kinds: options.Kinds = None,
    limit: Limit = 50,
) -> None:
    """List the records that were learned long after they became true, worst first."""
    present(
        timeline.LATE,
        partial(render.late, min_delay_minutes=min_delay_minutes, limit=limit),
        **ctx.params,
    )


@app.command()
def lag(
    ctx: typer.Context,
    days: Annotated[int, typer.Option(min=1, help="Only what was learned in these days.")] = 7,
    kinds: options.Kinds = None,
) -> None:
    """Summarise how long it took to learn the records that have a --valid-from."""
    present(timeline.LAG, render.lag, **ctx.params)
