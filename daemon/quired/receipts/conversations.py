"""Opening the sources that are ranges of transcript messages."""

from quire_protocol.methods.receipts import CitedConversation, CitedMessage
from quire_protocol.methods.records import Source
from quired.db.database import Database
from quired.stores.views import View

_MESSAGES = 20
_CHARACTERS = 2000


class Conversations:
    def __init__(self, db: Database) -> None:
        self._db = db

    def cited_by(self, view: View, sources: list[Source]) -> list[CitedConversation]:
        cited = []
        for source in (each for each in sources if each.message_start):
            rows = self._db.rows(
                _RANGE, (source.message_start, source.message_end or source.message_start)
            )
            messages = [
                CitedMessage(uuid=uuid, role=role, timestamp=time, text=text[:_CHARACTERS])
                for _, uuid, role, time, text in rows[:_MESSAGES]
            ]
            session = rows[0][0] if rows else source.session_id or ""
            omitted = len(rows) - len(messages)
            cited.append(CitedConversation(session_id=session, messages=messages, omitted=omitted))
        return cited


_RANGE = """
    SELECT m.session_id, m.uuid, m.role, m.timestamp, m.text
    FROM messages AS first, messages AS last, messages AS m
    WHERE first.uuid = ? AND last.uuid = ? AND m.session_id = first.session_id
      AND m.seq BETWEEN first.seq AND last.seq AND m.is_prose
    ORDER BY m.seq
"""
