"""`sessions search`. Prose comes from the shared index, and the rest from keyword indexes here."""

from itertools import chain, zip_longest
from typing import Literal, NamedTuple

from quire_protocol.methods.recall import SearchParams
from quire_protocol.methods.sessions import SessionHit, SessionHits, SessionSearchParams
from quired.core.text import words_in
from quired.db.database import Database, as_json
from quired.db.fts import fts_phrase
from quired.index.passages import excerpt
from quired.index.search import Search
from quired.index.words import STOP_WORDS
from quired.layers.sessions.layer import SessionLayer
from quired.layers.sessions.queries.messages import Messages
from quired.layers.sessions.queries.scope import Scopes
from quired.projects.views import View

_MOST_WORDS = 32


class Match(NamedTuple):
    seq: int
    matched: Literal["message", "tool_input", "tool_output"]
    excerpt: str
    score: float


def search(
    params: SessionSearchParams,
    view: View,
    db: Database,
    scopes: Scopes,
    layer: SessionLayer,
    shared: Search,
    messages: Messages,
) -> SessionHits:
    selection = layer.selection(view, params, params.exclude_session)
    request = SearchParams(query=params.query, limit=params.limit, mode=params.mode)
    request.project, request.all_projects = params.project, params.all_projects
    found = shared.within(view, request, {"sessions": selection})
    seqs = dict(db.rows(_SEQS, (as_json([hit.id for hit in found.hits]),)))
    prose = [
        Match(seqs[hit.id], "message", hit.excerpt, hit.score)
        for hit in found.hits
        if hit.id in seqs
    ]

    wanted = scopes.conditions(view, params)
    bindings = wanted.bindings | {"without": as_json(selection.without), "limit": params.limit}
    queries = [_TOOLS] if params.tools else []
    if params.include_meta or params.include_inactive:
        queries.append(_OTHER_MESSAGES)
    bindings["include_meta"] = params.include_meta
    others = [_by_keyword(db, sql.format(wanted.messages), bindings, params) for sql in queries]

    # Scores from different indexes cannot be compared, so the lists take turns.
    matches = [each for each in chain(*zip_longest(*others, prose)) if each][: params.limit]
    meta, inactive = params.include_meta, params.include_inactive
    hits = []
    for seq, matched, text, score in matches:
        if here := messages.locate(seq):
            before, after = messages.around(seq, params.neighbours, meta=meta, inactive=inactive)
            hits.append(
                SessionHit(
                    id=here.message.uuid,
                    matched=matched,
                    excerpt=text,
                    score=score,
                    message=here.message,
                    session=here.session,
                    before=before,
                    after=after,
                )
            )
    return SessionHits(found.mode, hits, selection.description, found.notices)


def _by_keyword(
    db: Database, sql: str, bindings: dict[str, object], params: SessionSearchParams
) -> list[Match]:
    """The words as they stand, then all of them in any order, and only failing that, any."""
    words = words_in(params.query.lower())[:_MOST_WORDS]
    telling = [word for word in words if word not in STOP_WORDS] or words
    quoted = [fts_phrase(word) for word in telling]
    phrase, every, either = fts_phrase(" ".join(words)), " AND ".join(quoted), " OR ".join(quoted)
    matches: dict[tuple[int, str], Match] = {}
    for expression in dict.fromkeys([phrase, every, either] if words else []):
        if len(matches) >= params.limit or (matches and expression == either):
            break
        for seq, matched, text, score in db.rows(sql, bindings | {"match": expression}):
            match = Match(seq, matched, excerpt(text, telling), round(score, 4))
            matches.setdefault((seq, matched), match)
    return list(matches.values())


_SEQS = "SELECT uuid, seq FROM messages WHERE uuid IN (SELECT value FROM json_each(?))"
# Matches are ranked alone, and texts fetched only until enough have passed the filters.
_OTHER_MESSAGES = """
    WITH ranked AS MATERIALIZED (
        SELECT rowid AS id, rank FROM messages_fts WHERE messages_fts MATCH :match ORDER BY rank
    )
    SELECT m.seq, 'message', m.text, -rank
    FROM ranked CROSS JOIN messages AS m ON m.seq = ranked.id
    CROSS JOIN sessions AS s ON s.id = m.session_id
    WHERE {} AND NOT m.is_prose AND (:include_meta OR m.content_type = 'text')
      AND m.seq NOT IN (SELECT value FROM json_each(:without))
    LIMIT :limit
"""
_TOOLS = """
    WITH ranked AS MATERIALIZED (
        SELECT rowid AS id, rank FROM tools_fts WHERE tools_fts MATCH :match ORDER BY rank
    )
    SELECT m.seq, iif(ranked.id % 2, 'tool_output', 'tool_input'),
           coalesce(r.content, c.name || ' ' || coalesce(c.input_json, '')), -rank
    FROM ranked
    LEFT JOIN tool_calls AS c ON ranked.id % 2 = 0 AND c.call_seq = ranked.id / 2
    LEFT JOIN tool_results AS r ON ranked.id % 2 = 1 AND r.result_seq = ranked.id / 2
    CROSS JOIN messages AS m ON m.uuid = coalesce(c.message_uuid, r.message_uuid)
    CROSS JOIN sessions AS s ON s.id = m.session_id
    WHERE {} AND (:include_meta OR NOT coalesce(c.calls_quire, false))
      AND m.seq NOT IN (SELECT value FROM json_each(:without))
    LIMIT :limit
"""
