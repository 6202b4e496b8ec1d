"""`search`, `context` and `show`."""

import shutil
import sys
import textwrap
from typing import Annotated, Any, Literal

import typer

from quire.cli import options, output
from quire.cli.calls import call
from quire.cli.output import Span

app = typer.Typer()

Query = Annotated[list[str], typer.Argument(help="Plain words. Put `--` before a leading dash.")]
Limit = Annotated[int, typer.Option(min=1, help="The most results.")]
Layers = Annotated[
    list[str] | None, typer.Option("--layer", help="records, graph or sessions. Repeatable.")
]
Mode = Annotated[Literal["hybrid", "lexical", "semantic"], typer.Option(help="How to match.")]


@app.command()
def search(
    ctx: typer.Context,
    query: Query,
    limit: Limit = 10,
    all: options.All = False,
    kinds: options.Kinds = None,
    tags: options.Tags = None,
    layers: Layers = None,
    project: options.InProject = None,
    all_projects: options.AllProjects = False,
    mode: Mode = "hybrid",
    since: options.Since = None,
    known_at: options.KnownAt = None,
    valid_at: options.ValidAt = None,
    include_future: options.IncludeFuture = False,
) -> None:
    """Find the records, entities and past messages that answer a question."""
    output.present(call("v1.search", **_request(ctx)), print_hits)


@app.command()
def context(
    ctx: typer.Context,
    query: Query,
    budget: Annotated[int, typer.Option(min=1, help="The most words to return.")] = 512,
    strict: Annotated[bool, typer.Option("--strict", help="Only the clearly relevant.")] = False,
    limit: Limit = 10,
    all: options.All = False,
    kinds: options.Kinds = None,
    tags: options.Tags = None,
    layers: Layers = None,
    project: options.InProject = None,
    all_projects: options.AllProjects = False,
    mode: Mode = "hybrid",
    since: options.Since = None,
    known_at: options.KnownAt = None,
    valid_at: options.ValidAt = None,
    include_future: options.IncludeFuture = False,
) -> None:
    """Compile what is relevant into JSON blocks within a word budget, with a receipt."""
    result = call("v1.context", **_request(ctx))
    output.print_json(result)
    for notice in result["notices"]:
        output.note(notice)


@app.command()
def show(
    id: Annotated[str, typer.Argument(help="A record's id, an entity's name or a message's uuid.")],
) -> None:
    """Open a record, an entity or a message."""

    def render(shown: dict[str, Any]) -> None:
        output.say(shown["text"].removesuffix("\n"))
        for note in shown["notes"]:
            output.note(note)

    output.present(call("v1.show", id=id), render)


def _request(ctx: typer.Context) -> dict[str, Any]:
    """The command's options, which are named as the method's params are."""
    project = options.project_reference(ctx.params["project"])
    return ctx.params | {"query": " ".join(ctx.params["query"]), "project": project}


def print_hits(result: dict[str, Any]) -> None:
    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else None
    for number, hit in enumerate(result["hits"], 1):
        _print_hit(number, hit, width)
    if not result["hits"]:
        output.note(f"Nothing found. Searched: {'; '.join(result['searched']) or 'nothing'}.")
        output.note("Widen it with other words, --all (inactive records) or --all-projects.")
    for notice in result["notices"]:
        output.note((notice, "yellow"))


def _print_hit(number: int, hit: dict[str, Any], width: int | None) -> None:
    warnings = [hit["status"]] if hit["status"] != "active" else []
    if hit["receipt_state"] not in ("fresh", "moved", "untracked"):
        warnings.append(hit["receipt_state"])
    if hit["untrusted"]:
        warnings.append("untrusted")
    labels: list[Span] = [(f" [{warning}]", "yellow") for warning in warnings]
    output.say(f"{number:>2}. ", (output.one_line(hit["title"]), "bold"), *labels)
    for line in textwrap.wrap(hit["excerpt"], width - 4) if width else [hit["excerpt"]]:
        output.say(f"    {line}")

    shown_id = hit["id"][-8:] if hit["layer"] == "records" else hit["id"]
    place = hit["project"] or hit["scope"]
    about = [hit["kind"], hit["provider"], place, (hit["timestamp"] or "")[:10]]
    output.say("    ", (shown_id, "cyan"), (f"  {' · '.join(filter(None, about))}", "dim"))
    cited = [each.get("file") or each.get("reference") or "" for each in hit["sources"]]
    if hit["path"]:
        origin = f" (from {', '.join(filter(None, cited))})" if any(cited) else ""
        output.say((f"    {hit['path']}{origin}", "dim"))
    output.say((f"    score {hit['score']:.2f}: {', '.join(hit['match_reasons'])}", "dim"))
    output.say()
