"""`quire timeline`: all of memory through time."""

from typing import Annotated, Any, Literal

import typer

from quire.cli import options, output
from quire.cli.calls import call
from quire.cli.time import local

app = typer.Typer()
timeline = typer.Typer(help="Ask what was believed or true at some time.", no_args_is_help=True)
app.add_typer(timeline, name="timeline")

Limit = Annotated[int, typer.Option(min=1, help="The most rows.")]


@timeline.command()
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

    def render(result: dict[str, Any]) -> None:
        for entry in result["entries"]:
            output.row(*_cells(entry))
        verb = "believed" if mode == "known_at" else "true"
        _count(result["count"], limit, f"{verb} at {local(result['time'])}")

    output.present(call("v1.timeline.snapshot", **ctx.params), render)


@timeline.command()
def changes(
    ctx: typer.Context,
    since: Annotated[str, options.time_option("The time to compare with.")] = "1h",
    kinds: options.Kinds = None,
    limit: Limit = 50,
) -> None:
    """List what is new, changed and removed since a time."""

    def render(result: dict[str, Any]) -> None:
        for change in ("new", "changed", "removed"):
            for entry in result[change]:
                output.row(change, *_cells(entry))
        counts = "{new_count:,} new, {changed_count:,} changed, {removed_count:,} removed"
        output.note(f"{counts.format(**result)} since {local(result['since'])}.")

    output.present(call("v1.timeline.changes", **ctx.params), render)


@timeline.command()
def late(
    ctx: typer.Context,
    min_delay_minutes: Annotated[int, typer.Option(min=0, help="The least lag.")] = 30,
    kinds: options.Kinds = None,
    limit: Limit = 50,
) -> None:
    """List the records that were learned long after they became true, worst first."""

    def render(result: dict[str, Any]) -> None:
        for each in result["discoveries"]:
            true_from = local(each["valid_from"])
            output.row(each["id"][-8:], each["lag_human"], true_from, each["kind"], each["title"])
        _count(result["count"], limit, f"learned {min_delay_minutes:,} minutes or more late")

    output.present(call("v1.timeline.late", **ctx.params), render)


@timeline.command()
def lag(
    ctx: typer.Context,
    days: Annotated[int, typer.Option(min=1, help="Only what was learned in these days.")] = 7,
    kinds: options.Kinds = None,
) -> None:
    """Summarise how long it took to learn the records that have a --valid-from."""

    def render(result: dict[str, Any]) -> None:
        names = ("min", "p50", "avg", "p90", "p95", "max") if result["count"] else ()
        minutes = {name: f"{result[f'{name}_lag_minutes']:,} minutes" for name in names}
        output.facts({"records": result["count"], **minutes})

    output.present(call("v1.timeline.lag", **ctx.params), render)


def _cells(entry: dict[str, Any]) -> list[str]:
    name = entry["id"][-8:] if entry["layer"] == "records" else "graph"
    text = output.one_line(entry["text"])
    return [name, entry["kind"], entry["title"], text if len(text) <= 80 else f"{text[:79]}…"]


def _count(count: int, limit: int, what: str) -> None:
    output.note(f"{count:,} {what}.{' Raise --limit to see them all.' if count > limit else ''}")
