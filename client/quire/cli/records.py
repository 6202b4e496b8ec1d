"""The commands that write and list records."""

import sys
from typing import Annotated, Any, Literal

import typer

from quire.cli import options, output
from quire.cli.calls import call
from quire.cli.editor import edit_and_submit
from quire.cli.options import RecordId

app = typer.Typer()

Title = Annotated[str | None, typer.Option(help="One line that says what it is.")]
Kind = Annotated[str | None, typer.Option(help="fact (the default), decision, procedure, ...")]
Body = Annotated[str | None, typer.Option(help="Markdown, or - to read it from stdin.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="A tag. Repeatable.")]
Aliases = Annotated[list[str] | None, typer.Option("--alias", help="Another title. Repeatable.")]
Access = Annotated[
    Literal["agent", "human"] | None, typer.Option(help="human hides it from agents.")
]
Edit = Annotated[
    bool | None,
    typer.Option(help="Open an editor. By default, only if the options leave the text open."),
]


@app.command()
def add(
    ctx: typer.Context,
    title: Title = None,
    kind: Kind = None,
    body: Body = None,
    tags: Tags = None,
    aliases: Aliases = None,
    access: Access = None,
    edit: Edit = None,
) -> None:
    """Store a record."""
    fields = _fields(ctx)
    if _opens_editor(edit, complete=bool(title and body is not None)):
        draft = call("v1.records.draft", **fields)["markdown"]
        record = edit_and_submit(draft, lambda text: call("v1.records.add", markdown=text))
    elif title:
        record = call("v1.records.add", **fields)
    else:
        raise output.usage_error("Give --title and --body. An editor opens only on a terminal.")
    output.present(record, print_outcome)


@app.command("edit")
def edit_record(
    ctx: typer.Context,
    id: RecordId,
    title: Title = None,
    kind: Kind = None,
    body: Body = None,
    tags: Tags = None,
    aliases: Aliases = None,
    access: Access = None,
) -> None:
    """Change an active record, with options or in your editor."""
    if fields := _fields(ctx):
        record = call("v1.records.edit", id=id, **fields)
    else:
        _require_editor()
        old = call("v1.records.get", id=id)
        # An edit that changes nothing finds out, before any typing, whether this one is allowed.
        call("v1.records.edit", id=id)
        record = edit_and_submit(
            old["markdown"],
            lambda text: call("v1.records.edit", id=id, markdown=text, digest=old["digest"]),
        )
    output.present(record, print_outcome)


@app.command()
def supersede(
    ctx: typer.Context,
    id: RecordId,
    title: Title = None,
    kind: Kind = None,
    body: Body = None,
    tags: Tags = None,
    aliases: Aliases = None,
    access: Access = None,
    edit: Edit = None,
) -> None:
    """Replace a record by a new one, and keep the old one as history."""
    fields = _fields(ctx)
    if _opens_editor(edit, complete=bool(fields)):
        draft = call("v1.records.draft", supersedes=id, **fields)["markdown"]
        record = edit_and_submit(
            draft, lambda text: call("v1.records.supersede", id=id, markdown=text)
        )
    elif fields:
        record = call("v1.records.supersede", id=id, **fields)
    else:
        raise output.usage_error(
            "Say what changes, such as --body. An editor opens only on a terminal."
        )
    output.present(record, print_outcome)


@app.command("list")
def list_records(
    ctx: typer.Context,
    all: options.All = False,
    kinds: options.Kinds = None,
    tags: options.Tags = None,
    since: options.Since = None,
    known_at: options.KnownAt = None,
    valid_at: options.ValidAt = None,
    include_future: options.IncludeFuture = False,
) -> None:
    """List records: id, status, kind, scope and title."""

    def render(listing: dict[str, Any]) -> None:
        for each in listing["records"]:
            output.row(each["id"][-8:], each["status"], each["kind"], each["scope"], each["title"])
        if not listing["records"]:
            output.note("No records. `quire add` stores one.")
        print_problems(listing["problems"])

    output.present(call("v1.records.list", **ctx.params), render)


@app.command()
def archive(id: RecordId) -> None:
    """Take a record out of recall. Its file stays."""
    output.present(call("v1.records.archive", id=id), print_outcome)


@app.command()
def restore(id: RecordId) -> None:
    """Make an archived record active again."""
    output.present(call("v1.records.restore", id=id), print_outcome)


@app.command()
def forget(
    id: RecordId,
    destroy: Annotated[bool, typer.Option("--destroy", help="Required: this is for good.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Destroy a record and its history, for good."""
    if not destroy:
        raise output.usage_error("Add --destroy to erase it for good, or use `quire archive`.")
    if not yes:
        if not output.is_interactive():
            raise output.usage_error("There is no terminal to ask on. Add --yes.")
        title = call("v1.records.get", id=id)["record"]["title"]
        typer.confirm(output.printable(f"Destroy {title!r}?"), abort=True, err=True)
    output.present(
        call("v1.records.forget", id=id), lambda gone: output.row(gone["id"], "destroyed")
    )


def print_outcome(record: dict[str, Any]) -> None:
    output.row(record["id"], record["status"])


def print_problems(problems: list[dict[str, Any]]) -> None:
    for problem in problems:
        output.note(("skipped ", "yellow"), "{path}:{line}: {cause}".format(**problem))


def _fields(ctx: typer.Context) -> dict[str, Any]:
    given = {name: value for name, value in ctx.params.items() if value not in (None, (), [])}
    if given.get("body") == "-":
        given["body"] = sys.stdin.read()
    return {name: value for name, value in given.items() if name not in ("id", "edit")}


def _opens_editor(asked: bool | None, *, complete: bool) -> bool:
    if asked:
        _require_editor()
    return (not complete and output.is_interactive()) if asked is None else asked


def _require_editor() -> None:
    if not output.is_interactive():
        raise output.usage_error("An editor opens only on a terminal. Use options such as --body.")
