"""Capture: candidates from conversations."""

from typing import Literal

from msgspec import Struct

from quire_protocol.method import Method, Params
from quire_protocol.methods.records import Kind

CaptureRule = Literal["remember", "preference", "correction", "decision", "fix", "model"]


class ExtractParams(Params, kw_only=True):
    session: str | None = None
    """A session's id, or a part of it that no other has. By default, the latest in view."""
    since: str | None = None
    """Read every session in view that has been active since then."""
    dry_run: bool = False
    use_model: bool = True
    """With false, `extract.command` is not run."""


class Extracted(Struct, kw_only=True):
    session_id: str
    message_start: str
    message_end: str
    rule: CaptureRule
    kind: Kind
    title: str
    body: str
    outcome: str
    """That of `v1.records.propose`; or `seen_before`; or, in a dry run, `not_proposed`."""
    record_id: str | None = None


class Extraction(Struct):
    sessions: list[str]
    """The sessions that were read."""
    found: list[Extracted]
    model_failure: str | None = None
    """Why `extract.command` gave nothing. What the rules found is proposed all the same."""


EXTRACT = Method(
    "v1.extract", ExtractParams, Extraction, "Propose what conversations taught.", writes=True
)
