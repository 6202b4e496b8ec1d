"""The methods of review."""

from quire_protocol.methods import review
from quire_protocol.methods.records import IdParams, Record
from quire_protocol.methods.review import (
    Approved,
    ApproveParams,
    Audit,
    AuditParams,
    ExpireParams,
    Inbox,
    InboxParams,
    Proposal,
    ProposeParams,
    RetireParams,
)
from quired.records.extensions import AUDITORS
from quired.records.writer import Writer
from quired.review.inbox import Candidates
from quired.review.proposals import Proposals
from quired.stores.views import View
from quired.wiring import Services, handles


@handles(review.PROPOSE)
def propose(params: ProposeParams, view: View, proposals: Proposals) -> Proposal:
    return proposals.propose(view, params)


@handles(review.PROPOSE_ARCHIVE)
def propose_archive(params: RetireParams, view: View, proposals: Proposals) -> Proposal:
    return proposals.retire(view, params, "archive")


@handles(review.EXPIRE)
def expire(params: ExpireParams, view: View, proposals: Proposals) -> Proposal:
    at = params.at if params.reason == "no_longer_valid" else None
    return proposals.retire(view, params, params.reason, at)


@handles(review.INBOX)
def inbox(params: InboxParams, view: View, candidates: Candidates) -> Inbox:
    return Inbox(candidates.inbox(view, params))


@handles(review.APPROVE)
def approve(params: ApproveParams, view: View, candidates: Candidates) -> Approved:
    return candidates.approve(view, params)


@handles(review.REJECT)
def reject(params: IdParams, view: View, writer: Writer) -> Record:
    return writer.move(view, params.id, "reject")


@handles(review.AUDIT)
def audit(params: AuditParams, view: View, services: Services) -> Audit:
    return Audit([found for each in AUDITORS for found in services.call(each, params, view)])
