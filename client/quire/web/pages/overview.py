"""The first page: activity, tokens, the health of the memory, and indexing."""

from starlette.responses import Response

from quire.web import pictures
from quire.web.visit import Visit, route

_MESSAGES_BY_DAY = """
    SELECT date(timestamp, 'localtime') AS day, count(*) AS messages FROM messages
    WHERE NOT is_meta AND day IS NOT NULL GROUP BY day ORDER BY day DESC
"""


def overview(visit: Visit) -> Response:
    days = visit.call("sessions.sql", sql=_MESSAGES_BY_DAY, all_projects=True)["rows"]
    usage = visit.call("sessions.usage", by=["day", "provider"], all_projects=True)["rows"]
    return visit.render(
        "overview",
        status=visit.call("store.status"),
        health=visit.call("health", top_n=5),
        receipts=visit.call("receipts.stale"),
        cells=days and pictures.heat_map({row["day"]: row["messages"] for row in days}),
        bars=pictures.token_bars(usage),
    )


def indexing(visit: Visit) -> Response:
    return visit.render("indexing", status=visit.call("store.status"))


def start_daemon(visit: Visit) -> Response:
    visit.call("hello")
    return visit.redirect()


ROUTES = [route("/", overview), route("/indexing", indexing), route("/start", start_daemon, "POST")]
