"""Storing batches. Each kind of row takes one statement, which SQLite runs without Python."""

from functools import cache
from pathlib import Path
from typing import Any

import apsw
from msgspec.structs import asdict, fields

from quired.layers.sessions.reading.batches import Batch
from quired.layers.sessions.reading.rows import Row, Session, folder_slug


def folder_of(connection: apsw.Connection, session: Session) -> str | None:
    """The folder that `session` is filed under, or will be."""
    stored = connection.execute("SELECT project_path FROM sessions WHERE id = ?", (session.id,)).get
    return stored or session.folder if session.agent_id else session.folder or stored


def store_batch(
    connection: apsw.Connection, batch: Batch, file: tuple[int, str] | None = None
) -> None:
    """Store the rows of `batch`, which `Admission` has let through.

    `file` is the id and path of its transcript. A session comes into being with its first message.
    """
    session = batch.session
    folder = folder_of(connection, session)
    bindings: dict[str, Any] = asdict(session) | {
        "session": session.id,
        "agent": session.agent_id,
        "folder": folder,
        "slug": folder and folder_slug(folder),
        "first_time": batch.first_time,
        "last_time": batch.last_time,
        "file": file and file[0],
        "path": file and file[1],
    }
    if batch.has_messages:
        connection.execute(_SESSION, bindings)
    for kind, rows in batch.steps:
        store_rows(connection, kind, rows, bindings)


def store_rows(
    connection: apsw.Connection, kind: type[Row], rows: str, bindings: dict[str, Any]
) -> None:
    """Store `rows`, a JSON array of one kind."""
    connection.execute(_script(kind), bindings | {"rows": rows})


def settle(connection: apsw.Connection, session: str, file: int | None = None) -> None:
    """Work out what follows from all of a session's messages, once the last batch is stored."""
    connection.execute(_DEFAULT_TITLE + _AGENT_COSTS, {"session": session, "file": file})


def censor(connection: apsw.Connection, session: str) -> None:
    """Note that `session` lacks messages, and drop what only described those."""
    connection.execute(_CENSOR, {"session": session})


@cache
def _script(kind: type[Row]) -> str:
    sections = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8").split("-- kind: ")
    section = next(each for each in sections if each.startswith(f"{kind.__name__}\n"))
    names = enumerate(kind.__struct_fields__, 1)  # after the row's tag
    columns = ", ".join(f"fields ->> '$[{at}]' AS \"{name}\"" for at, name in names)
    incoming = f"""
        WITH decoded AS MATERIALIZED (SELECT key, jsonb(value) AS fields FROM json_each(:rows)),
             incoming AS (SELECT key AS ordinal, {columns} FROM decoded)
    """
    optional = (each.name for each in fields(kind) if not each.required)
    given = ", ".join(f"{name} = coalesce(excluded.{name}, {name})" for name in optional)
    statements = section.partition("\n")[2].format(given=given).rstrip("\n;").split(";\n")
    return ";".join(incoming + statement for statement in statements)


_SESSION = """
    INSERT INTO sessions (id, source) VALUES (:session, :source) ON CONFLICT DO NOTHING;

    UPDATE sessions SET
        project = :slug, project_path = :folder,
        started_at = coalesce(min(started_at, :first_time), started_at, :first_time),
        ended_at = coalesce(max(ended_at, :last_time), ended_at, :last_time),
        git_branch = coalesce(iif(:agent IS NULL, :branch, NULL), git_branch, :branch),
        version = coalesce(iif(:agent IS NULL, :version, NULL), version, :version),
        git_remote = coalesce(git_remote, :remote), git_commit = coalesce(git_commit, :commit),
        jsonl_path = coalesce(iif(:agent IS NULL, :path, NULL), jsonl_path, :path),
        seniority = coalesce(iif(:agent IS NULL, :seniority, NULL), seniority, :seniority)
    WHERE id = :session
"""
_DEFAULT_TITLE = """
    UPDATE sessions SET title = (SELECT title FROM default_titles WHERE id = :session)
    WHERE id = :session AND title_rank = 0;
"""
_CENSOR = """
    INSERT INTO censored_sessions (id) VALUES (:session) ON CONFLICT DO NOTHING;

    DELETE FROM subagents WHERE session_id = :session
      AND NOT EXISTS (
          SELECT 1 FROM messages WHERE agent_id = subagents.agent_id AND session_id = :session
      )
      AND NOT EXISTS (
          SELECT 1 FROM tool_calls WHERE id = parent_tool_use_id AND session_id = :session
      );
    DELETE FROM workflow_agents WHERE session_id = :session
      AND NOT EXISTS (SELECT 1 FROM messages WHERE agent_id = workflow_agents.agent_id);
    DELETE FROM workflows WHERE session_id = :session
      AND run_id NOT IN (SELECT run_id FROM workflow_agents WHERE session_id = :session)
"""
_AGENT_COSTS = """
    UPDATE subagents SET (total_tokens, duration_ms) = (
        SELECT sum(coalesce(input_tokens, 0) + coalesce(output_tokens, 0)),
               round(1000 * (unixepoch(max(timestamp), 'subsec')
                             - unixepoch(min(timestamp), 'subsec')))
        FROM messages WHERE agent_id = subagents.agent_id
    )
    WHERE session_id = :session
      AND (SELECT file_id FROM messages WHERE agent_id = subagents.agent_id LIMIT 1) = :file
"""
