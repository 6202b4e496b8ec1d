"""Extraction that nobody waits for: what hooks have queued, and sessions that have gone quiet."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Annotated, ClassVar

from msgspec import Meta

from quire_protocol.errors import QuireError
from quire_protocol.times import stamp
from quired.core.config import Settings
from quired.core.home import Home
from quired.core.lifetime import Lifetime
from quired.core.model_command import ModelCommand
from quired.core.workers import Worker
from quired.db.database import Database
from quired.features.capture.extractor import Extractor, Pass
from quired.features.capture.offering import FULL
from quired.layers.sessions.importer import Importer
from quired.layers.sessions.queries.scope import Scopes

log = logging.getLogger(__name__)

# A host may write the end of its transcript after the hook has fired.
_LAG = timedelta(seconds=6)
_LONGEST_DELAY_SECONDS = 60


class CaptureSettings(Settings, frozen=True):
    table: ClassVar[str] = "capture"

    enabled: bool = True
    """With false, only `quire extract` proposes anything."""
    remind: bool = True
    """Whether the prompt hook may suggest `remember`."""
    quiet_minutes: Annotated[float, Meta(gt=0, le=525_600)] = 30
    """A session that has been silent for this long is read, hook or no hook."""


@dataclass
class Capture(Worker):
    name = "capture"

    _home: Home
    _settings: CaptureSettings
    _db: Database
    _importer: Importer
    _scopes: Scopes
    _extractor: Extractor
    _model: ModelCommand
    _lifetime: Lifetime

    def __post_init__(self) -> None:
        super().__init__()
        self._enabled = self._settings.enabled and not self._home.read_only
        self._quiet = timedelta(minutes=self._settings.quiet_minutes)
        self._postponed: set[str] = set()
        """The sessions that wait for tomorrow's calls to the model."""
        self.failure: str | None = None
        """Why the latest extraction failed, in whole or in part."""

    def queue(self, host_session_id: str) -> None:
        if self._enabled:
            self._db.execute("REPLACE INTO capture_queue VALUES (?, ?)", (host_session_id, stamp()))
            self.wakeup.set()

    def step(self) -> float | None:
        if not self._enabled:
            self._db.execute("DELETE FROM marks WHERE name = 'capture-began'")
            return None
        began = self._began
        queued = self._read_queue()
        if not self._model.is_spent:
            self._postponed.clear()
        for session in self._db.column(_QUIET, (began, stamp(datetime.now(UTC) - self._quiet))):
            if session not in self._postponed:
                self._extract(Pass(sessions=[session], since=began, only_new=True))
        delay = _LAG.total_seconds() if queued else _LONGEST_DELAY_SECONDS
        return min(delay, max(self._quiet.total_seconds(), 0.1))

    @cached_property
    def _began(self) -> str:
        """When capture was switched on. What was said before is mined only on request."""
        first = "INSERT OR IGNORE INTO marks VALUES ('capture-began', ?)"
        self._db.execute(first, (self._lifetime.started_at,))
        return str(self._db.value("SELECT value FROM marks WHERE name = 'capture-began'"))

    def _read_queue(self) -> bool:
        """Each is read at once, and once more after the lag. Says whether there were any."""
        settled = stamp(datetime.now(UTC) - _LAG)
        queued = self._db.column("SELECT host_session_id FROM capture_queue")
        if queued:
            self._importer.sync()
            for session in filter(None, map(self._scopes.stored_id, queued)):
                self._extract(Pass(sessions=[session], only_new=True))
            self._db.execute("DELETE FROM capture_queue WHERE queued_at <= ?", (settled,))
        return bool(queued)

    def _extract(self, reading: Pass) -> None:
        """One project's broken store, say, must not hold up the others."""
        try:
            extraction = self._extractor.extract(reading)
            failure = extraction.model_failure if extraction.sessions else self.failure
            if any(each.outcome == "inbox_full" for each in extraction.found):
                failure = FULL
        except QuireError as error:
            self._lifetime.raise_if_stopping()
            failure = error.message
        if self._model.is_spent:
            self._postponed.update(reading.sessions)
        if failure and failure != self.failure:
            log.warning("capture of %s: %s", *reading.sessions, failure)
        self.failure = failure


_QUIET = """
    SELECT id FROM sessions AS s
    WHERE ended_at BETWEEN ? AND ?
      AND (SELECT max(seq) FROM messages WHERE session_id = s.id)
          > coalesce((SELECT through FROM capture_progress WHERE session_id = s.id), 0)
    ORDER BY ended_at
"""
