"""The commands that write and list records."""

from typing import Annotated, Any

import typer

from quire.cli import citing, fields, options, output
from quire.cli.calls import call, is_agent
from quire.cli.editor import edit_and_submit
from quire.cli.options import RecordId
from quire.cli.review import present_proposal
from quire.cli.reviewing import edit_in_editor

app = typer.Typer()

Edit = Annotated[
    bool | None,
    typer.Option(help="Open an editor. By default, only if the options leave the text open."),
]


@app.command()
def add(
    ctx: typer.Context,
    title: fields.Title = None,
    kind: fields.Kind = None,
    body: fields.Body = None,
    tags: fields.Tags = None,
    aliases: fields.Aliases = None,
    access: fields.Access = None,
    key: fields.Key = None,
    priority: fields.Priority = None,
    valid_from: fields.ValidFrom = None,
    valid_to: fields.ValidTo = None,
    sources: citing.Sources = None,
    stale_if: citing.StaleIf = None,
    confidence: citing.Confidence = None,
    edit: Edit = None,
) -> None:
    """Store a record."""
    given = fields.given(ctx)
    if is_agent():
        present_proposal(call("v1.records.propose", **given))
        return
    if _opens_editor(edit, complete=bool(title and body is not None)):
        draft = call("v1.records.draft", **given)["markdown"]
        record = edit_and_submit(draft, lambda text: call("v1.records.add", markdown=text))
    elif title:
        record = call("v1.records.add", **given)
    else:
        raise output.usage_error("Give --title and --body. An editor opens only on a terminal.")
    output.present(record, print_outcome)
    for replaced in record["supersedes"]:
        output.note(f"It replaces {replaced[-8:]}.")


@app.command("edit")
def edit_record(
    ctx: typer.Context,
    id: RecordId,
    title: fields.Title = None,
    kind: fields.Kind = None,
    body: fields.Body = None,
    tags: fields.Tags = None,
    aliases: fields.Aliases = None,
    access: fields.Access = None,
    key: fields.Key = None,
    priority: fields.Priority = None,
    valid_from: fields.ValidFrom = None,
    valid_to: fields.ValidTo = None,
    sources: citing.Sources = None,
    stale_if: citing.StaleIf = None,
    confidence: citing.Confidence = None,
) -> None:
    """Change an active record or a candidate, with options or in your editor."""
    given = fields.given(ctx)
    if is_agent():
        present_proposal(call("v1.records.propose", supersedes=id, **given))
        return
    if given:
        record = call("v1.records.edit", id=id, **given)
    else:
        _require_editor()
        record = edit_in_editor(id)
    output.present(record, print_outcome)


@app.command()
def supersede(
    ctx: typer.Context,
    id: RecordId,
    title: fields.Title = None,
    kind: fields.Kind = None,
    body: fields.Body = None,
    tags: fields.Tags = None,
    aliases: fields.Aliases = None,
    access: fields.Access = None,
    key: fields.Key = None,
    priority: fields.Priority = None,
    valid_from: fields.ValidFrom = None,
    valid_to: fields.ValidTo = None,
    sources: citing.Sources = None,
    stale_if: citing.StaleIf = None,
    confidence: citing.Confidence = None,
    edit: Edit = None,
) -> None:
    """Replace a record by a new one, and keep the old one as history."""
    given = fields.given(ctx)
    if is_agent():
        present_proposal(call("v1.records.propose", supersedes=id, **given))
        return
    if _opens_editor(edit, complete=bool(given)):
        draft = call("v1.records.draft", supersedes=id, **given)["markdown"]
        record = edit_and_submit(
            draft, lambda text: call("v1.records.supersede", id=id, markdown=text)
        )
    elif given:
        record = call("v1.records.supersede", id=id, **given)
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
            output.row(
                each["id"][-8:], each["standing"], each["kind"], each["scope"], each["title"]
            )
        if not listing["records"]:
            output.note("No records. `quire add` stores one.")
        print_problems(listing["problems"])

    output.present(call("v1.records.list", **ctx.params), render)


@app.command()
def archive(id: RecordId) -> None:
    """Take a record out of recall. Its file stays."""
    if is_agent():
        present_proposal(call("v1.records.propose_archive", id=id))
    else:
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
        title = call("v1.records.log", id=id)["versions"][-1]["record"]["title"]
        typer.confirm(output.printable(f"Destroy {title!r}?"), abort=True, err=True)
    output.present(call("v1.records.forget", id=id), _print_destroyed)


def _print_destroyed(gone: dict[str, Any]) -> None:
    output.row(gone["id"], "destroyed")
    if gone["remnants"]:
        output.note(("Its text may still be in:", "yellow"))
    for remnant in gone["remnants"]:
        output.note("  {kind}: {place}".format(**remnant))
        output.note((f"    {remnant['remedy']}", "dim"))


def print_outcome(record: dict[str, Any]) -> None:
    output.row(record["id"], record["status"])


def print_problems(problems: list[dict[str, Any]]) -> None:
    for problem in problems:
        output.note(("skipped ", "yellow"), "{path}:{line}: {cause}".format(**problem))


def _opens_editor(asked: bool | None, *, complete: bool) -> bool:
    if asked:
        _require_editor()
    return (not complete and output.is_interactive()) if asked is None else asked


def _require_editor() -> None:
    if not output.is_interactive():
        raise output.usage_error("An editor opens only on a terminal. Use options such as --body.")
