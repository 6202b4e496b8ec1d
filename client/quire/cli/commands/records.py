"""The commands that write and list records."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from quire.cli import fields, options, output
from quire.cli.calls import call, is_agent, present
from quire.cli.commands.review import present_proposal
from quire.cli.editor import edit_and_submit
from quire.cli.inbox import edit_in_editor
from quire.cli.options import RecordId
from quire.cli.render import records as render
from quire.display import revealed
from quire_protocol.methods import receipts, records, review, timeline
from quire_protocol.methods.records import Record
from quire_protocol.methods.review import Submitted
from quire_protocol.text import short_id

app = typer.Typer()

Edit = Annotated[
    bool | None,
    typer.Option(help="Open an editor. By default, only if the options leave the text open."),
]


@app.command()
@options.takes(fields.record_options)
def add(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEXT]...", help="What to remember. Its start is the title."),
    ] = None,
    edit: Edit = None,
    **chosen: Any,
) -> None:
    """Store a record: something that every agent should know."""
    given = fields.given(**chosen)
    if words:
        given = fields.with_text(given, " ".join(words))
    if _opens_editor(edit, complete=bool(given.get("title") and "body" in given)):
        draft = call(records.DRAFT, **given).markdown
        record = edit_and_submit(draft, lambda text: call(records.ADD, markdown=text))
        output.present(record, render.added)
    elif given.get("title"):
        _present(call(review.SUBMIT, action="add", **given), render.added)
    else:
        raise output.usage_error(
            'Say what to remember, as in `quire add "Staging resets on Sundays"`, or give --title'
            " and --body. An editor opens only on a terminal."
        )


@app.command("edit")
@options.takes(fields.record_options)
def edit_record(id: RecordId, **chosen: Any) -> None:
    """Change an active record or a candidate, with options or in your editor."""
    given = fields.given(**chosen)
    if given:
        _present(call(review.SUBMIT, action="edit", id=id, **given))
    else:
        _require_editor()
        output.present(edit_in_editor(id), render.outcome)


@app.command()
@options.takes(fields.record_options)
def supersede(id: RecordId, edit: Edit = None, **chosen: Any) -> None:
    """Replace a record by a new one, and keep the old one as history."""
    given = fields.given(**chosen)
    if _opens_editor(edit, complete=bool(given)):
        draft = call(records.DRAFT, supersedes=id, **given).markdown
        record = edit_and_submit(draft, lambda text: call(records.SUPERSEDE, id=id, markdown=text))
        output.present(record, _successor)
    elif given:
        _present(call(review.SUBMIT, action="supersede", id=id, **given), _successor)
    else:
        raise output.usage_error(
            "Say what changes, such as --body. An editor opens only on a terminal."
        )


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
    present(records.LIST, render.listing, **ctx.params)


@app.command()
def archive(id: RecordId) -> None:
    """Take a record out of recall. Its file stays."""
    _present(call(review.SUBMIT, action="archive", id=id))


@app.command()
def restore(id: RecordId) -> None:
    """Make an archived record active again, or put a rejected one back in the inbox."""
    present(records.RESTORE, render.outcome, id=id)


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
        title = call(timeline.LOG, id=id).versions[-1].record.title
        typer.confirm(revealed(f"Destroy {title!r}?"), abort=True, err=True)
    present(records.FORGET, render.destroyed, id=id)


def _present(submitted: Submitted, show: Callable[[Record], None] = render.outcome) -> None:
    if submitted.proposal:
        present_proposal(submitted.proposal)
    elif submitted.record:
        output.present(submitted.record, show)


def _successor(record: Record) -> None:
    render.outcome(record)
    if record.sources:
        state = call(receipts.GET, id=record.id).receipt_state
        if state not in receipts.SAFE_STATES:
            command = f"quire explain {short_id(record.id)}"
            output.note((f"The receipt that it inherits is {state}. Read `{command}`.", "yellow"))


def _opens_editor(asked: bool | None, *, complete: bool) -> bool:
    if asked:
        _require_editor()
    return (not complete and output.is_interactive() and not is_agent()) if asked is None else asked


def _require_editor() -> None:
    if not output.is_interactive():
        raise output.usage_error("An editor opens only on a terminal. Use options such as --body.")
