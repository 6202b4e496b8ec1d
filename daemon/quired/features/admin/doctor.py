"""`quire doctor` and `quire gc`. Neither ever changes a Markdown file or a session's rows."""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from quire_protocol.address import LOG
from quire_protocol.errors import QuireError
from quire_protocol.methods.store import Collected, Diagnosis, DoctorParams, Finding, GcParams
from quire_protocol.text import count
from quired.core.files import TEMPORARY_SUFFIX
from quired.core.home import Home
from quired.core.lifetime import Lifetime
from quired.core.wiring import Services
from quired.index.index import Index
from quired.index.model import Models, Unusable
from quired.projects.views import View

_ABANDONED_SECONDS = 600
_RUN_REPAIR = "Run `quire doctor --repair`."
_WITHIN_THE_VIEW = ("store", "receipts", "knowledge", "records", "index", "model")


def doctor(params: DoctorParams, view: View, services: Services) -> Diagnosis:
    if view.agent and params.repair:
        raise QuireError("permission_denied", "Only a person may repair.")
    findings = services.collect(services.plugins.checks, params, view)
    if view.agent:
        findings = _for_agent(findings)
    healthy = all(each.severity == "info" or each.repaired for each in findings)
    return Diagnosis(healthy, findings)


def _for_agent(findings: list[Finding]) -> list[Finding]:
    """Most checks look at the whole home, and so could name what the view must not see."""
    withheld = Counter((f.check, f.severity) for f in findings if f.check not in _WITHIN_THE_VIEW)
    step = "Ask the user to run `quire doctor` in a terminal of their own."
    return [each for each in findings if each.check in _WITHIN_THE_VIEW] + [
        Finding(check, severity, f"{count(number, 'finding')} that only a person may read.", step)
        for (check, severity), number in withheld.items()
    ]


def gc(params: GcParams, view: View, home: Home, index: Index) -> Collected:
    files = [*_abandoned(view, home), *home.path.glob(f"{LOG}.*")]
    size = sum(path.stat().st_size for path in files)
    if not params.dry_run:
        for path in files:
            path.unlink(missing_ok=True)
    vectors = index.drop_unused_vectors(dry_run=params.dry_run)
    return Collected(params.dry_run, [str(path) for path in files], size, vectors)


def index_file(params: DoctorParams, index: Index) -> Iterator[Finding]:
    if not index.is_sound():
        if params.repair:
            index.rebuild()
        yield Finding("index", "error", "index.db is damaged.", _RUN_REPAIR, params.repair)


def model(params: DoctorParams, models: Models) -> Iterator[Finding]:
    status = models.status()
    if status.state in ("missing", "failed"):
        message, repaired = status.repair or "", False
        try:
            repaired = params.repair and bool(models.fetch())
        except Unusable as why:
            message = why.message
        # Everything works without a model, so its mere absence fails no check.
        missing = status.state == "missing"
        yield Finding("model", "info" if missing else "warning", message, None, repaired)


def workers(lifetime: Lifetime) -> Iterator[Finding]:
    for worker in lifetime.workers.values():
        if worker.fault:
            message = f"The {worker.name} worker fails: {worker.fault}"
            yield Finding("workers", "warning", message, "See `quire daemon logs`.")


def leftovers(params: DoctorParams, view: View, home: Home) -> Iterator[Finding]:
    for path in _abandoned(view, home):
        if params.repair:
            path.unlink(missing_ok=True)
        message = f"{path} is left from interrupted work."
        yield Finding("leftovers", "warning", message, _RUN_REPAIR, params.repair)


def _abandoned(view: View, home: Home) -> list[Path]:
    """Temporary files that nothing has touched for so long that nothing can be using them."""
    folders = [top for store in view.stores for top in (*store.folders, store.candidates)]
    files = [path for top in folders for path in top.rglob(f".*{TEMPORARY_SUFFIX}")]
    files += home.path.glob("index.new.db*")
    return [path for path in files if path.lstat().st_mtime < time.time() - _ABANDONED_SECONDS]
