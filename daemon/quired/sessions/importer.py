"""The worker that copies transcripts into `sessions.db`, reading only what is new."""

import os
import threading
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import ClassVar

import apsw
import msgspec

from quire_protocol.methods.sessions import SessionStats
from quired.config import Settings
from quired.db.database import Database
from quired.home import Home
from quired.secrets import redact
from quired.server.lifetime import Lifetime
from quired.sessions.provider import Provider, Row, Session
from quired.stores.projects import Projects
from quired.watching import FolderWatch
from quired.wiring import Services
from quired.workers import Worker


class SessionSettings(Settings, frozen=True):
    table: ClassVar[str] = "sessions"

    enabled: bool = True
    """With false, no transcript is read."""


class Importer(Worker):
    name = "import-sessions"

    def __init__(
        self,
        home: Home,
        settings: SessionSettings,
        db: Database,
        projects: Projects,
        lifetime: Lifetime,
        services: Services,
    ) -> None:
        super().__init__()
        self._home = home
        self._settings = settings
        self._db = db
        self._projects = projects
        self._lifetime = lifetime
        self._providers = {each.source: each for each in services.every(Provider)}
        self._watch = FolderWatch()
        self._lock = threading.Lock()
        self._roots: set[tuple[str, str]] = set()
        if settings.enabled:
            self._roots = set(db.rows("SELECT source, path FROM transcript_roots"))
        self._watch.follow(Path(path) for _, path in self._roots)
        if not home.read_only:
            self.learn_roots(os.environ)

    def learn_roots(self, environment: Mapping[str, str]) -> None:
        for source, provider in self._providers.items() if self._settings.enabled else ():
            for root in provider.roots(environment):
                if (source, str(root)) not in self._roots and root.is_dir():
                    self._db.execute(
                        "REPLACE INTO transcript_roots VALUES (?, ?)", (source, str(root))
                    )
                    self._roots = self._roots | {(source, str(root))}
                    self._watch.follow(Path(path) for _, path in self._roots)

    def first_notice(self) -> list[str]:
        """What is being indexed and how to stop that, the first time that there is anything."""
        if not self._roots or self._db.value("SELECT 1 FROM marks WHERE name = 'sessions-notice'"):
            return []
        self._db.execute("REPLACE INTO marks VALUES ('sessions-notice', 'shown')")
        roots = ", ".join(sorted(path for _, path in self._roots))
        return [
            f"Quire is indexing your agents' transcripts in {roots}. They stay on this machine."
            f" To switch that off, set `enabled = false` under [sessions] in {self._home.config}."
        ]

    def stats(self) -> SessionStats:
        sql = """
            SELECT (SELECT count(*) FROM sessions), (SELECT count(*) FROM messages),
                   0, (SELECT coalesce(sum(bad_lines), 0) FROM index_state)
        """
        return SessionStats(sorted(path for _, path in self._roots), *self._db.rows(sql)[0])

    def step(self) -> float:
        if self._watch.changes() != set():
            self.sync()
        return 0

    def sync(self) -> None:
        """Return once every transcript has been read to its end."""
        with self._lock:
            offsets = dict(self._db.rows("SELECT jsonl_path, cursor FROM index_state"))
            for source, root in self._roots:
                for path in self._providers[source].transcripts(Path(root)):
                    self._lifetime.checkpoint()
                    offset = int(offsets.get(str(path), 0))
                    if (size := path.stat().st_size) != offset:
                        self._read(self._providers[source], path, offset if offset < size else 0)

    def _read(self, provider: Provider, path: Path, offset: int) -> None:
        with path.open("rb") as file:
            file.seek(offset)
            while lines := [line for line in file.readlines(1 << 18) if line.endswith(b"\n")]:
                rows: list[Row] = []
                bad = 0
                for line in filter(bytes.strip, lines):
                    try:
                        rows += provider.rows(path, msgspec.json.decode(line))
                    except (ValueError, LookupError, TypeError, AttributeError):
                        bad += 1
                offset += sum(map(len, lines))
                for folder in {row.project_path for row in rows if isinstance(row, Session)}:
                    if folder and os.path.isdir(folder):
                        self._projects.locate(Path(folder))
                state = (str(path), path.stat().st_mtime, len(lines), str(offset), bad)
                self._db.write(partial(_store, provider.source, path, rows, state))


def _store(
    source: str, path: Path, rows: list[Row], state: tuple[object, ...], connection: apsw.Connection
) -> None:
    for row in rows:
        values = msgspec.structs.asdict(row) | {
            "source": source,
            "path": str(path),
            "project": path.parent.name,
        }
        for key in ("text", "title"):
            values[key] = redact(values[key])[:10_000] if values.get(key) else None
        connection.execute(_SESSION if isinstance(row, Session) else _MESSAGE, values)
    connection.execute(_STATE, state)


_SESSION = """
    INSERT INTO sessions (id, title, project, project_path, git_branch, version, jsonl_path, source)
    VALUES (:id, :title, :project, :project_path, :git_branch, :version, :path, :source)
    ON CONFLICT DO UPDATE SET title = coalesce(:title, title),
        project_path = coalesce(project_path, :project_path),
        git_branch = coalesce(:git_branch, git_branch), version = coalesce(:version, version)
"""
_MESSAGE = """
    INSERT INTO messages (uuid, session_id, type, role, parent_uuid, timestamp, text, content_type,
                          is_meta, model, is_sidechain, cwd, source)
    VALUES (:uuid, :session_id, :role, :role, :parent_uuid, :timestamp, :text, :content_type,
            :is_meta, :model, :is_sidechain, :cwd, :source)
    ON CONFLICT DO NOTHING;

    UPDATE sessions SET 
        started_at = coalesce(started_at, :timestamp), ended_at = coalesce(:timestamp, ended_at),
        title = coalesce(title, iif(:role = 'user' AND NOT :is_meta, substr(:text, 1, 80)))
    WHERE id = :session_id AND changes()
"""
_STATE = """
    INSERT INTO index_state (jsonl_path, mtime, lines_processed, cursor, bad_lines)
    VALUES (?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET mtime = excluded.mtime, cursor = excluded.cursor,
        lines_processed = lines_processed + excluded.lines_processed,
        bad_lines = bad_lines + excluded.bad_lines
"""
