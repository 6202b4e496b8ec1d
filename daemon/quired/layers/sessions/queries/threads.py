"""The methods that open one session or message by its id."""

import os
import shlex
from bisect import bisect

import msgspec

from quire_protocol.errors import QuireError
from quire_protocol.methods.digests import Digest
from quire_protocol.methods.sessions import (
    SessionContext,
    SessionContextParams,
    SessionFilter,
    SessionIdParams,
    SessionInfo,
    SessionRaw,
    SessionRawParams,
    SessionResumption,
    SessionShowParams,
    SessionThread,
    SessionTrace,
    SessionTraceParams,
)
from quired.core.files import signature
from quired.core.secrets import redact
from quired.db.database import Database
from quired.layers.sessions.digests.digester import IN_THREAD
from quired.layers.sessions.digests.service import Digests
from quired.layers.sessions.queries.agents import subagent_of, workflow_of
from quired.layers.sessions.queries.messages import Messages
from quired.layers.sessions.queries.scope import Scopes
from quired.layers.sessions.reading.batches import Cursor
from quired.layers.sessions.roots import Roots
from quired.projects.views import View

_CHAIN = 10


def show(
    params: SessionShowParams,
    view: View,
    db: Database,
    scopes: Scopes,
    messages: Messages,
    roots: Roots,
) -> SessionThread:
    session = scopes.session(view, params.id)
    wanted = SessionFilter(
        session=session.id,
        since=params.since,
        until=params.until,
        include_meta=params.include_meta,
        include_inactive=params.include_inactive,
    )
    conditions = scopes.conditions(view, wanted)
    rows = db.rows(_THREAD.format(conditions.messages), conditions.bindings)
    anchor = messages.find(view, params.around) if params.around else None
    agent = anchor.message.agent_id if anchor else _chosen(params.agent, [row[1] for row in rows])
    seqs = [seq for seq, of in rows if of == agent]
    offset = params.offset
    if anchor:
        offset = max(bisect(seqs, anchor.seq) - 1, 0) // params.limit * params.limit
    page = messages.load(seqs[offset : offset + params.limit], include_meta=params.include_meta)
    session.message_count = db.value(_LENGTH, (session.id,)) or session.message_count
    command = None
    if arguments := _resuming(session, roots):
        folder = f"cd {shlex.quote(session.project_path)} && " if session.project_path else ""
        command = folder + shlex.join(arguments)
    return SessionThread(session, page, len(seqs), offset, agent, command)


def digest(params: SessionIdParams, view: View, scopes: Scopes, digests: Digests) -> Digest:
    session = scopes.session(view, params.id)
    if not scopes.reaches(view, session.project_path):
        raise QuireError("scope_denied", "That session's digest is of another project.")
    digests.catch_up([session.project_path or ""])
    for found in digests.of([session.id]):
        return found
    raise QuireError("unavailable", "That session has no digest yet. Run `quire sync`.")


def resume(params: SessionIdParams, view: View, scopes: Scopes, roots: Roots) -> SessionResumption:
    session = scopes.session(view, params.id)
    arguments = _resuming(session, roots)
    # A database holds many sessions, and the path names one of them after a `#`.
    if not (arguments and os.path.exists((session.jsonl_path or "").partition("#")[0])):
        raise QuireError(
            "not_found",
            f"{session.source} has no command to resume it with, or no transcript of it."
            f" `quire sessions show {params.id} --markdown` prints it, to hand to any agent.",
        )
    return SessionResumption(session.project_path, arguments)


def context(
    params: SessionContextParams, view: View, db: Database, messages: Messages
) -> SessionContext:
    seq, message, session = messages.find(view, params.id)
    meta = params.include_meta
    inactive = params.include_inactive or message.visibility == "inactive"
    before, after = messages.around(seq, params.neighbours, meta=meta, inactive=inactive)
    chain, _ = messages.ancestry(seq, _CHAIN, meta=meta, inactive=inactive)
    agent = message.agent_id
    return SessionContext(
        message, session, before, after, chain, subagent_of(db, agent), workflow_of(db, agent)
    )


def trace(params: SessionTraceParams, view: View, messages: Messages) -> SessionTrace:
    seq, message, _ = messages.find(view, params.id)
    inactive = params.include_inactive or message.visibility == "inactive"
    chain, more = messages.ancestry(seq, params.limit, meta=params.include_meta, inactive=inactive)
    return SessionTrace([*chain, message], more)


def raw(
    params: SessionRawParams, view: View, db: Database, messages: Messages, roots: Roots
) -> SessionRaw:
    seq, _, session = messages.find(view, params.id)
    if db.value(_IS_CENSORED, (session.id,)):  # in every format, a record can hold several messages
        cause = "Its record may also hold what was forgotten or excluded."
        raise QuireError("not_found", f"{cause} `quire show {params.id}` prints Quire's copy.")
    text = None
    for path, offset, cursor, known in db.rows(_SOURCE, (seq,)):
        file_format = roots.providers[session.source].file_format(path)
        position = msgspec.json.decode(cursor, type=Cursor).position
        try:
            if signature(path) == known or file_format.mark(path, position.offset) == position.mark:
                text = redact(file_format.raw(path, offset))  # whole: a window could split a secret
        except (FileNotFoundError, NotADirectoryError, ValueError):
            break
    if text is None:
        raise QuireError(
            "not_found",
            "No transcript has that message any more, or it was appended and never had one."
            f" `quire show {params.id}` prints Quire's copy.",
        )
    end = params.offset + params.limit
    return SessionRaw(text[params.offset : end], params.offset, len(text), end < len(text))


def _chosen(wanted: str | None, agents: list[str | None]) -> str | None:
    """The thread to show: the main one, unless only its subagents' files have survived."""
    if not wanted:
        return None if None in agents else next(iter(agents), None)
    for agent in agents:
        if agent and agent.endswith(wanted):
            return agent
    raise QuireError(
        "not_found",
        f"That session has no messages of a subagent {wanted!r}. See `quire sessions subagents`.",
    )


def _resuming(session: SessionInfo, roots: Roots) -> list[str]:
    provider = roots.providers.get(session.source)
    own_id = session.id.removeprefix(f"{session.source}:")
    if not (provider and session.jsonl_path) or own_id.startswith("-"):  # it would be an option
        return []
    return [word.format(session=own_id, path=session.jsonl_path) for word in provider.resume]


_THREAD = f"""
    SELECT m.seq, m.agent_id FROM messages AS m JOIN sessions AS s ON s.id = m.session_id
    WHERE {{}} AND {IN_THREAD} ORDER BY m.seq
"""
_LENGTH = "SELECT length FROM digests WHERE session_id = ?"
_IS_CENSORED = "SELECT 1 FROM censored_sessions WHERE id = ?"
_SOURCE = """
    SELECT jsonl_path, file_offset, cursor, signature FROM messages JOIN index_state USING (file_id)
    WHERE seq = ? AND file_offset IS NOT NULL AND cursor IS NOT NULL
"""
