"""The commands that check records against the code they cite."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from quire.cli import citing, output, reports
from quire.cli.calls import call
from quire.cli.options import RecordId
from quire.cli.shared import shared

app = typer.Typer()

Format = Annotated[Literal["text", "json", "markdown"], typer.Option(help="How to print it.")]
Renderers = dict[str, Callable[[Any], None]]


@app.command()
def verify(
    format: Annotated[
        Literal["text", "json", "markdown", "github"],
        typer.Option(help="github annotates the lines in a pull request."),
    ] = "text",
) -> None:
    """Hash all cited code anew. Exits 0 only if every record is safe to use."""
    renderers: Renderers = {
        "text": reports.issues_as_text,
        "markdown": reports.issues_as_markdown,
        "github": reports.issues_for_github,
    }
    _report(format, renderers, "verified", "v1.receipts.verify")


@app.command()
def stale(format: Format = "text") -> None:
    """List the records whose code has changed or gone. Exits 1 if there are any."""
    renderers: Renderers = {"text": reports.issues_as_text, "markdown": reports.issues_as_markdown}
    _report(format, renderers, "clean", "v1.receipts.stale")


@app.command()
def explain(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Words, or a record's id.")],
    limit: Annotated[int, typer.Option(min=1, max=20, help="The most records to show.")] = 5,
    format: Format = "text",
) -> None:
    """Show the evidence for records, and what has changed. Exits 0 if all found are safe."""
    renderers: Renderers = {
        "text": reports.explanation_as_text,
        "markdown": reports.explanation_as_markdown,
    }
    words = " ".join(query)
    _report(format, renderers, "safe_to_use", "v1.receipts.explain", query=words, limit=limit)


@app.command()
def recheck(
    id: RecordId,
    sources: citing.Sources = None,
    stale_if: citing.StaleIf = None,
    confidence: citing.Confidence = None,
) -> None:
    """Vouch that a record agrees with the code as it is now.

    --source takes the place of the files that it cites, and --stale-if of those that it watches.
    """
    given = citing.receipt_fields(sources, stale_if, None).get("sources")
    level = citing.receipt_fields(None, None, confidence).get("confidence")
    record = call("v1.receipts.recheck", id=id, sources=given, confidence=level)
    output.present(record, reports.record_as_text)


def _report(format: str, renderers: Renderers, verdict: str, method: str, **params: object) -> None:
    shared.json |= format == "json"
    result = call(method, **params)
    output.present(result, lambda _: renderers[format](result))
    if result.get("root", "") is None:
        output.note("No project is in view, so no code was checked.")
    if not result[verdict]:
        raise typer.Exit(1)
