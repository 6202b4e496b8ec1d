"""Search across the layers."""

from typing import Any, get_args

from starlette.responses import Response

from quire.web.visit import Visit, route
from quire_protocol.methods.records import Kind


def search(visit: Visit) -> Response:
    return visit.render("search", result=_search(visit), kinds=get_args(Kind))


def hits(visit: Visit) -> Response:
    return visit.render("hits", result=_search(visit))


def _search(visit: Visit) -> Any:
    if not visit.given.get("q", "").strip():
        return None
    layer, kind, day = visit.get("layer"), visit.get("kind"), visit.get("as_of")
    return visit.call(
        "search",
        query=visit.given["q"],
        limit=25,
        layers=layer and [layer],
        kinds=kind and [kind],
        mode=visit.get("mode"),
        all=bool(visit.get("all")),
        all_projects=bool(visit.get("all_projects")),
        known_at=day and f"{day}T23:59:59.999",
        count_access=False,
    )


ROUTES = [route("/search", search), route("/search/hits", hits)]
