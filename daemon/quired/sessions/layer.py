"""Sessions as a layer of recall. An item is a message of prose, and a shelf is a folder."""

from collections.abc import Collection
from pathlib import Path

from quire_protocol.errors import QuireError
from quire_protocol.methods.recall import Origin, SearchParams, Shown
from quired.db.database import Database, as_json
from quired.recall.layers import Document, Layer, Selection
from quired.stores.projects import Projects
from quired.stores.views import View


class SessionLayer(Layer):
    name = "sessions"
    feed = "message_changes"

    def __init__(self, db: Database, projects: Projects) -> None:
        self._db = db
        self._projects = projects

    def documents(self, items: Collection[int]) -> list[Document]:
        return [
            Document(item=item, shelf=folder or "", text=text, time=time, thread=session, role=role)
            for item, _, session, role, time, text, _, folder, _ in self._messages(items)
        ]

    def select(self, view: View, params: SearchParams) -> Selection | None:
        if params.kinds or params.tags or params.scopes:
            return None
        folders = self._db.column("SELECT DISTINCT coalesce(project_path, '') FROM sessions")
        here = view.place and view.place.project
        own = [each for each in folders if here and self._projects.owner_of(each) == here]
        if here and (view.name == "local" or not (params.project or params.all_projects)):
            shelves, where = own, here.name
        elif params.project:
            shelves, where = self._named(params.project, folders), params.project
        else:
            shelves, where = folders, "all projects"
        sql = "SELECT seq FROM messages WHERE session_id = ?"
        without = self._db.column(sql, (params.exclude_session,)) if params.exclude_session else []
        return Selection(
            shelves=shelves, nearest=own, without=without, description=f"sessions of {where}"
        )

    def origins(self, view: View, items: Collection[int]) -> dict[int, Origin]:
        return {
            item: Origin(
                layer="sessions",
                id=uuid,
                title=title or "Untitled session",
                kind=role,
                scope="sessions",
                timestamp=time,
                project=Path(folder or "").name,
                session_id=session,
                provider=source,
            )
            for item, uuid, session, role, time, _, title, folder, source in self._messages(items)
        }

    def show(self, view: View, reference: str) -> Shown | None:
        items = self._db.column("SELECT seq FROM messages WHERE uuid = ?", (reference,))
        for _, uuid, session, role, time, text, *_ in self._messages(items):
            item = {
                "uuid": uuid,
                "session_id": session,
                "role": role,
                "timestamp": time,
                "text": text,
            }
            return Shown("sessions", uuid, text or "", item)
        return None

    def _named(self, project: str, folders: list[str]) -> list[str]:
        named = [each for each in folders if project in (each, Path(each).name)]
        if not named:
            raise QuireError("not_found", f"No sessions are from a project {project!r}.")
        return named

    def _messages(
        self, items: Collection[int]
    ) -> list[tuple[int, str, str, str, str, str, str, str, str]]:
        sql = """
            SELECT m.seq, uuid, session_id, role, timestamp, text, title, project_path, m.source
            FROM messages AS m JOIN sessions AS s ON s.id = m.session_id
            WHERE m.seq IN (SELECT value FROM json_each(?))
        """
        return self._db.rows(sql, (as_json(items),))
