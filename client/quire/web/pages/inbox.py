"""Reviewing candidates."""

from starlette.responses import Response

from quire.web.visit import Visit, route

_SHOWN = 30


def inbox(visit: Visit) -> Response:
    waiting = visit.call("records.inbox")["candidates"]
    shown = [(each, visit.call("receipts.get", id=each["id"])) for each in waiting[:_SHOWN]]
    return visit.render("inbox", candidates=shown, waiting=len(waiting))


def approve(visit: Visit) -> Response:
    # The digest makes sure that what is approved is the text that was on the page.
    decision = {"digest": visit.get("digest"), "keep_both": bool(visit.get("keep_both"))}
    visit.call("records.approve", id=visit.get("id"), **decision)
    return visit.redirect("inbox", done="approved", fragment=visit.get("next") or "")


def reject(visit: Visit) -> Response:
    visit.call("records.reject", id=visit.get("id"))
    return visit.redirect("inbox", done="rejected", fragment=visit.get("next") or "")


def edit(visit: Visit) -> Response:
    text = {name: visit.given.get(name) for name in ("title", "body", "digest")}
    edited = visit.call("records.edit", id=visit.get("id"), **text)
    return visit.redirect("inbox", done="saved", fragment=edited["id"])


ROUTES = [
    route("/inbox", inbox),
    route("/inbox/{id}/approve", approve, "POST"),
    route("/inbox/{id}/reject", reject, "POST"),
    route("/inbox/{id}/edit", edit, "POST"),
]
