"""`search`, `context` and `show`."""

from typing import Annotated, Any, Literal

import typer

from quire.cli import hits, options, output
from quire.cli.calls import call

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
    hits.search(**_request(ctx))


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
