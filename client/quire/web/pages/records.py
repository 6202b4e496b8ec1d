"""Records: the list, and one record with its receipts, versions and links."""

from starlette.responses import Response

from quire.web.visit import Visit, route
from quire_protocol.errors import QuireError


def listing(visit: Visit) -> Response:
    found = visit.call("records.list", all=bool(visit.get("all")))
    unsafe = {each["id"]: each["receipt_state"] for each in visit.call("receipts.stale")["records"]}
    return visit.render("records", listing=found, unsafe=unsafe)


def record(visit: Visit) -> Response:
    shown = visit.call("show", id=visit.get("id"))
    if shown["layer"] != "records":
        raise QuireError("not_found", f"{shown['id']} is not a record.")
    found, log = shown["item"], visit.call("records.log", id=shown["id"])
    linked = {
        "Replaces": found["supersedes"],
        "Replaced by": log["superseded_by"],
        "Related to": found["related"],
    }
    return visit.render(
        "record",
        record=found,
        notes=shown["notes"],
        relations=visit.call("graph.neighbors", name=found["id"])["relations"],
        evidence=visit.call("receipts.get", id=found["id"]),
        versions=log["versions"],
        links=[(how, id, _title(visit, id)) for how, ids in linked.items() for id in ids],
    )


def recheck(visit: Visit) -> Response:
    checked = visit.call("receipts.recheck", id=visit.get("id"))
    return visit.redirect("records", checked["id"], done="rechecked")


def _title(visit: Visit, record_id: str) -> str | None:
    try:
        return str(visit.call("records.get", id=record_id)["record"]["title"])
    except QuireError as error:
        if error.code != "not_found":
            raise
        return None


ROUTES = [
    route("/records", listing),
    route("/records/{id}", record),
    route("/records/{id}/recheck", recheck, "POST"),
]
