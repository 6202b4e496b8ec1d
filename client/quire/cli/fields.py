"""The options that set a record's fields, which `add`, `edit`, `supersede` and `propose` share."""

import sys
from typing import Annotated, Any, Literal

import typer

from quire.cli import citing, options


def _bound(text: str) -> str:
    return text and options.moment(text)


Title = Annotated[str | None, typer.Option(help="One line that says what it is.")]
Kind = Annotated[str | None, typer.Option(help="fact (the default), decision, procedure, ...")]
Body = Annotated[str | None, typer.Option(help="Markdown, or - to read it from stdin.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="A tag. Repeatable.")]
Aliases = Annotated[list[str] | None, typer.Option("--alias", help="Another title. Repeatable.")]
Access = Annotated[
    Literal["agent", "human"] | None, typer.Option(help="human hides it from agents.")
]
Key = Annotated[
    str | None, typer.Option(help="Names the fact. A new record replaces the one with its key.")
]
Priority = Annotated[
    Literal["critical", "high", "medium", "low"] | None, typer.Option(help="How much it matters.")
]
ValidFrom = Annotated[
    str | None,
    typer.Option(help="When it becomes, or became, true.", parser=_bound, metavar="TIME"),
]
ValidTo = Annotated[
    str | None, typer.Option(help="When it stops being true.", parser=_bound, metavar="TIME")
]

_PLAIN = (
    *("title", "kind", "body", "tags", "aliases", "access"),
    *("key", "priority", "valid_from", "valid_to"),
)


def given(ctx: typer.Context) -> dict[str, Any]:
    """The params that the command's options stand for, as far as they were given."""
    chosen = ctx.params
    fields = {name: chosen[name] for name in _PLAIN if chosen[name] not in (None, (), [])}
    if fields.get("body") == "-":
        fields["body"] = sys.stdin.read()
    return fields | citing.receipt_fields(
        chosen["sources"], chosen["stale_if"], chosen["confidence"]
    )
