"""`health` and `feedback`."""

from typing import Annotated, Any

import typer

from quire.cli import output
from quire.cli.calls import call
from quire.cli.time import local

app = typer.Typer()


def _blocks(text: str) -> Any:
    return typer.Option(metavar="ID", help=f"A block that {text}. Repeatable.")


@app.command()
def health(
    ctx: typer.Context,
    top_n: Annotated[int, typer.Option("--top", min=1, help="The most rows in each list.")] = 10,
    stale_days: Annotated[int, typer.Option(min=0, help="When a record is long unused.")] = 7,
) -> None:
    """Report counts by kind, and the most used, never used and long unused records."""
    output.present(call("v1.health", **ctx.params), _print_health)


@app.command()
def feedback(
    ctx: typer.Context,
    receipt_id: Annotated[str, typer.Argument(help="From the receipt of `quire context`.")],
    cited: Annotated[list[str] | None, _blocks("was used")] = None,
    ignored: Annotated[list[str] | None, _blocks("was of no use")] = None,
    corrected: Annotated[list[str] | None, _blocks("was wrong")] = None,
) -> None:
    """Say what came of recalled blocks. Only ids and outcomes are kept."""
    if not (cited or ignored or corrected):
        raise output.usage_error("Name a block with --cited, --ignored or --corrected.")

    def render(judgment: dict[str, Any]) -> None:
        for block, outcome in judgment["evidence"].items():
            output.row(block, outcome)

    output.present(call("v1.feedback", **ctx.params), render)


def _print_health(report: dict[str, Any]) -> None:
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in report["by_kind"].items())
    outcomes = ", ".join(f"{count:,} {name}" for name, count in report["feedback"].items())
    output.facts(
        {
            "records": f"{report['records']:,}{kinds and f' ({kinds})'}",
            "recalls": f"{report['total_accesses']:,}",
            "feedback": outcomes,
        }
    )
    unused_for = output.count(report["stale_threshold_days"], "day")
    sections = {
        "most_accessed": "Most used",
        "never_accessed": f"Never used ({report['never_accessed_count']:,})",
        "stale_entries": f"Unused for {unused_for} ({report['stale_entries_count']:,})",
        "most_corrected": "Most corrected",
    }
    for name, heading in sections.items():
        if report[name]:
            output.say("\n", (heading, "bold"))
        for use in report[name]:
            output.say("  ", (use["id"][-8:], "cyan"), f"  {use['title']}", (_figures(use), "dim"))


def _figures(use: dict[str, Any]) -> str:
    figures = [use["kind"]]
    if use["access_count"]:
        figures.append(output.count(use["access_count"], "recall"))
    if use["last_accessed"]:
        figures.append(f"last {local(use['last_accessed'])[:10]}")
    figures += [f"{use[name]:,} {name}" for name in ("cited", "ignored", "corrected") if use[name]]
    return f"  {' · '.join(figures)}"
