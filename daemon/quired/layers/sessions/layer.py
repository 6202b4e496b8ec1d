"""Sessions as a layer of recall. An item is a message of prose or a command, filed by folder."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import msgspec

from quire_protocol.methods.recall import Origin, SearchParams, Shown
from quire_protocol.methods.sessions import SessionFilter
from quire_protocol.text import short_id, short_message_id
from quire_protocol.times import parse_time
from quired.db.database import Database, as_json
from quired.index.layers import Document, Layer, Selection
from quired.index.pastes import Paste
from quired.layers.sessions import commands, sightings
from quired.layers.sessions.folders import Folders
from quired.layers.sessions.queries.messages import Messages
from quired.layers.sessions.queries.scope import (
    MESSAGE_FOLDER,
    NAMED,
    SESSION_TITLE,
    THREAD,
    Scopes,
)
from quired.projects.views import View


@dataclass
class SessionLayer(Layer):
    name = "sessions"
    feed = "message_changes"

    _db: Database
    _folders: Folders
    _scopes: Scopes
    _messages: Messages

    def documents(self, items: Collection[int]) -> list[Document]:
        columns = f"{_TEXT}, coalesce(agent_id, session_id)"
        said = [
            Document(item=item, partition=folder, text=text, time=time, thread=thread, role=role)
            for item, folder, time, role, text, thread in self._prose(columns, items)
        ]
        return [*said, *filter(None, (run.document() for run in commands.runs(self._db, items)))]

    def select(self, view: View, params: SearchParams) -> Selection | None:
        if params.kinds or params.tags or params.scopes:
            return None
        wanted = SessionFilter(
            project=params.project,
            all_projects=params.all_projects,
            since=params.since,
            until=min(map(parse_time, filter(None, [params.until, params.known_at])), default=None),
        )
        selection = self.selection(view, wanted, params.exclude_session)
        for partitions in (selection.partitions, selection.nearest):
            partitions += [commands.partition(folder) for folder in partitions]
        return selection

    def selection(self, view: View, wanted: SessionFilter, without: str | None) -> Selection:
        """What `wanted` asks for, less the session `without`. Its partitions are those of prose."""
        conditions = self._scopes.conditions(view, wanted)
        only, own = None, []
        if wanted.source or wanted.branch or wanted.session or wanted.since or wanted.until:
            sql = f"""
                SELECT json_group_array(item) FROM (
                    SELECT m.seq AS item
                    FROM sessions AS s CROSS JOIN messages AS m ON m.session_id = s.id
                    WHERE m.is_prose AND {conditions.messages}
                    UNION ALL
                    SELECT -c.call_seq
                    FROM sessions AS s CROSS JOIN messages AS m ON m.session_id = s.id
                    CROSS JOIN tool_calls AS c ON c.message_uuid = m.uuid
                    WHERE c.command IS NOT NULL AND {conditions.messages}
                )
            """
            only = msgspec.json.decode(self._db.value(sql, conditions.bindings))
        for session in self._db.column(NAMED, {"id": without}) if without else ():
            own += self._db.column(_OWN, {"session": session})
        return Selection(
            partitions=self._scopes.folders(conditions.scope),
            nearest=[*(self._scopes.scope(view).folders or ())],
            only=only,
            without=own,
            description=f"sessions of {conditions.scope.description}",
        )

    def aftermath(self, paste: Paste, selection: Selection) -> dict[int, float]:
        return sightings.aftermath(self._db, paste, selection)

    def origins(self, view: View, items: Collection[int]) -> dict[int, Origin]:
        said = self._prose(f"uuid, {SESSION_TITLE}, s.id, s.source", items)
        origins = {item: self._origin(*about) for item, *about in said}
        for run in commands.runs(self._db, items):
            origins[run.item] = origin = self._origin(
                run.folder, run.time, "command", run.uuid, run.title, run.session, run.source
            )
            origin.command = run.command()
        return origins

    def show(self, view: View, reference: str) -> Shown | None:
        found = self._messages.lookup(view, reference)
        if found is None:
            return None
        _, message, session = found
        calls = [
            f"$ {call.command}\n{call.result or ''}"
            if call.category == "shell" and call.command
            else f"{call.name} {call.input_json or ''}"
            for call in message.tool_calls
        ]
        results = self._db.column(_RESULTS, (message.uuid,))
        text = "\n\n".join(filter(None, [message.text, *calls, *results]))
        note = (
            f"From the {session.source} session {short_id(session.id)} ({session.title})."
            f" `quire sessions context {short_message_id(message.uuid)}`"
            " shows what surrounds it."
        )
        return Shown("sessions", message.uuid, text, msgspec.to_builtins(message), [note])

    def ids_starting(self, view: View, prefix: str) -> list[str]:
        return self._messages.starting(view, prefix)

    def _origin(
        self,
        folder: str,
        time: str | None,
        kind: str,
        uuid: str,
        title: str | None,
        session: str,
        source: str,
    ) -> Origin:
        return Origin(
            layer="sessions",
            id=uuid,
            title=title or "Untitled session",
            kind=kind,
            scope="sessions",
            timestamp=time,
            project=self._folders.name(folder) or None,
            session_id=session,
            provider=source,
        )

    def _prose(self, columns: str, items: Collection[int]) -> list[Any]:
        sql = f"""
            SELECT seq, {MESSAGE_FOLDER}, timestamp, role, {columns}
            FROM messages AS m CROSS JOIN sessions AS s ON s.id = m.session_id
            WHERE seq IN (SELECT value FROM json_each(?)) AND +is_prose
        """
        return self._db.rows(sql, (as_json(items),))


# Codex links to files by their whole paths, which take up a passage and say nothing of its subject.
_TEXT = f"iif({MESSAGE_FOLDER} = '', text, replace(text, '](' || {MESSAGE_FOLDER} || '/', ']('))"
_OWN = f"""
    WITH own (seq) AS ({THREAD})
    SELECT seq FROM own
    UNION ALL
    SELECT -call_seq FROM own CROSS JOIN messages USING (seq)
    CROSS JOIN tool_calls ON message_uuid = uuid WHERE command IS NOT NULL
"""
# A command that the message itself ran is shown with its result.
_RESULTS = """
    SELECT content FROM tool_results AS r WHERE message_uuid = ?1 AND NOT EXISTS (
        SELECT 1 FROM tool_calls
        WHERE id = r.tool_use_id AND message_uuid = ?1 AND category = 'shell' AND command != ''
    )
"""
