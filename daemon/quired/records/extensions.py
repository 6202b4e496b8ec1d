"""Where other subjects add what they know about a record.

As with a handler, a registered function names what it needs in its signature.
"""

from collections.abc import Callable, Iterable

from quire_protocol.methods.records import Remnant
from quire_protocol.methods.review import AuditFinding

Annotator = Callable[..., Iterable[str]]
Auditor = Callable[..., Iterable[AuditFinding]]
Tracer = Callable[..., Iterable[Remnant]]

ANNOTATORS: list[Annotator] = []
AUDITORS: list[Auditor] = []
TRACERS: list[Tracer] = []


def annotates(function: Annotator) -> Annotator:
    """Add notes to `quire show`. It may ask for the `View` and the `Version`."""
    ANNOTATORS.append(function)
    return function


def audits(function: Auditor) -> Auditor:
    """Add findings to `quire audit`. It may ask for the `View` and the `AuditParams`."""
    AUDITORS.append(function)
    return function


def traces(function: Tracer) -> Tracer:
    """Name what may still hold a record's text. It may ask for the `View` and the `Erased`."""
    TRACERS.append(function)
    return function
