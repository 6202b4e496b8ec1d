"""The methods on receipts."""

from msgspec.structs import asdict, replace

from quire_protocol.errors import QuireError
from quire_protocol.methods import receipts
from quire_protocol.methods.recall import SearchParams
from quire_protocol.methods.receipts import (
    SAFE_STATES,
    Citations,
    CitingParams,
    ExplainedRecord,
    ExplainParams,
    ReceiptExplanation,
    RecheckParams,
    StaleReport,
    Verification,
    Why,
    WhyParams,
)
from quire_protocol.methods.records import IdParams
from quire_protocol.times import stamp
from quired.recall.search import Search
from quired.receipts.changes import Changes
from quired.receipts.citations import Citers
from quired.receipts.evidence import Evidence
from quired.receipts.states import Receipts
from quired.receipts.survey import Surveyor
from quired.receipts.vouching import Vouching
from quired.records.catalog import Catalog
from quired.stores.views import View
from quired.wiring import handles


@handles(receipts.VERIFY)
def verify(view: View, surveyor: Surveyor) -> Verification:
    report = surveyor.survey(view, rehash=True).report
    return Verification(verified=not report.issues, **asdict(report))


@handles(receipts.STALE)
def stale(view: View, surveyor: Surveyor) -> StaleReport:
    report, unsafe, _ = surveyor.survey(view, rehash=False)
    return StaleReport(clean=not report.issues, records=unsafe, **asdict(report))


@handles(receipts.GET)
def get(params: IdParams, view: View, catalog: Catalog, evidence: Evidence) -> ExplainedRecord:
    return evidence.explain(view, catalog.find(view, params.id))


@handles(receipts.EXPLAIN)
def explain(
    params: ExplainParams, view: View, catalog: Catalog, search: Search, evidence: Evidence
) -> ReceiptExplanation:
    if named := catalog.lookup(view, params.query):
        matches = [evidence.explain(view, named)]
    else:
        wanted = SearchParams(query=params.query, limit=params.limit, layers=["records"])
        matches = [
            replace(evidence.explain(view, found), score=hit.score)
            for hit in search.run(view, wanted).hits
            if (found := catalog.lookup(view, hit.id))
        ]
    safe = bool(matches) and all(each.receipt_state in SAFE_STATES for each in matches)
    return ReceiptExplanation(
        query=params.query, safe_to_use=safe, generated_at=stamp(), matches=matches
    )


@handles(receipts.CITING)
def citing(params: CitingParams, view: View, states: Receipts, citers: Citers) -> Citations:
    judge = states.judge(view)
    file = judge.tree.relative(params.file)
    if params.text is not None:
        judge.tree.unsaved[file] = params.text.encode()
    return Citations(file, citers.of(view, judge, file, params.line))


@handles(receipts.WHY)
def why(params: WhyParams, view: View, states: Receipts, citers: Citers, changes: Changes) -> Why:
    judge = states.judge(view)
    file = judge.tree.relative(params.file)
    if (judge.tree.root / file).is_dir():
        raise QuireError("invalid_request", f"{params.file} is a folder. Name a file in it.")
    records = citers.of(view, judge, file, params.line)
    sessions, omitted = changes.of(view, judge.tree, file, params.line, params.limit)
    if not (records or sessions or (judge.tree.root / file).exists()):
        raise QuireError("not_found", f"There is no file {file}, and nothing is known of one.")
    return Why(file=file, line=params.line, records=records, sessions=sessions, omitted=omitted)


@handles(receipts.RECHECK)
def recheck(
    params: RecheckParams, view: View, vouching: Vouching, catalog: Catalog, evidence: Evidence
) -> ExplainedRecord:
    record = vouching.recheck(view, catalog.find(view, params.id), params)
    return evidence.explain(view, catalog.find(view, record.id))
