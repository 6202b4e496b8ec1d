"""The remote that the user has named, and the job that syncs with it."""

import shutil
import threading
from dataclasses import dataclass
from typing import ClassVar

import msgspec
from msgspec.structs import replace

from quire_protocol.errors import QuireError
from quire_protocol.methods.remote import Synced
from quire_protocol.text import count
from quire_protocol.times import stamp
from quired.core.config import Settings
from quired.core.files import remove_durably, write_atomically
from quired.core.home import Home
from quired.core.job import OFF, Job
from quired.core.lifetime import Lifetime
from quired.db.database import Database
from quired.features.remote.exchange import Exchange
from quired.features.remote.holdings import LocalHoldings, Overtaken
from quired.features.remote.layout import manifests_in
from quired.features.remote.mirror import Mirror
from quired.features.remote.replicas import Replicas

_ROUNDS = 5


class RemoteSettings(Settings, frozen=True):
    table: ClassVar[str] = "remote"

    schedule: str = "*/15 * * * *"
    """When records are synced with the remote, in cron's syntax, or `off`."""


class RemoteState(msgspec.Struct, frozen=True):
    url: str
    tip: str | None = None
    """The last commit that the remote was seen to have."""
    last: Synced | None = None
    rewritten_at: str | None = None
    is_mending: bool = False
    """Whether no sync has succeeded since that rewrite."""
    under_way_since: str | None = None


@dataclass
class Remote(Job):
    name = "remote"
    summary = "Sync records with the remote, if there is one."

    _settings: RemoteSettings
    _home: Home
    _db: Database
    _replicas: Replicas
    _holdings: LocalHoldings
    _lifetime: Lifetime

    def __post_init__(self) -> None:
        super().__init__(self._settings.schedule)
        self._state_file = self._home.path / "remote.json"
        self.mirror_path = self._home.path / "remote.git"
        self._lock = threading.Lock()
        if not self._state_file.exists():
            self.schedule = OFF

    def state(self) -> RemoteState | None:
        try:
            return msgspec.json.decode(self._state_file.read_bytes(), type=RemoteState)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError:
            message = f"{self._state_file} is damaged. Delete it, and add the remote again."
            raise QuireError("invalid_state", message) from None

    def interrupted_at(self) -> str | None:
        if self._home.read_only or not self._lock.acquire(blocking=False):
            return None
        try:
            return state.under_way_since if (state := self.state()) else None
        finally:
            self._lock.release()

    def mirror(self) -> Mirror:
        return Mirror(self.mirror_path, self._lifetime.raise_if_stopping)

    def add(self, url: str, *, is_an_origin: bool, dry_run: bool) -> None:
        with self._lock:
            if (state := self.state()) and state.url != url:
                message = f"The remote is {state.url}. Run `quire remote remove` first."
                raise QuireError("conflict", message)
            try:
                mirror = self.mirror()
                mirror.prepare()
                is_in_use = manifests_in(mirror.tree(_fetch(mirror, url)).texts)
                if is_an_origin and not is_in_use:  # the user may have cloned it to have a look
                    raise QuireError(
                        "invalid_request",
                        f"{url} is a project's repository, whose readers would get all of your"
                        " private records. Name an empty, private one that is only for Quire.",
                    )
                if not dry_run:
                    self._save(state or RemoteState(url))
                    self.schedule = self._settings.schedule
            finally:
                if not self._state_file.exists():
                    shutil.rmtree(self.mirror_path, ignore_errors=True)

    def remove(self) -> None:
        """Each store keeps its base, so that adding the same remote again carries on from there."""
        with self._lock:
            self.schedule = OFF
            remove_durably(self._state_file)
            shutil.rmtree(self.mirror_path, ignore_errors=True)

    def run(self) -> str:
        with self._lock:
            if not (state := self.state()):
                return "There is no remote."
            self._save(replace(state, under_way_since=stamp()))
            try:
                report = self._sync(state.url)
            finally:
                if not self._lifetime.stopping.is_set():
                    self._update(under_way_since=None)
        conflicts = (
            f", with {count(sum(report.conflicts.values()), 'conflict')}"
            if report.conflicts
            else ""
        )
        return f"Sent {report.sent} and received {report.received}{conflicts}."

    def _sync(self, url: str) -> Synced:
        mirror, report = self.mirror(), Synced(stamp())
        mirror.prepare()
        tip = _fetch(mirror, url)
        for _ in range(_ROUNDS):
            mending = self._notice(mirror, tip)
            exchange = Exchange(self._db, self._holdings, mirror, tip, report)
            try:
                exchange.run(self._replicas.all(), after_rewrite=mending)
            except Overtaken:
                continue
            try:
                if exchange.tip and exchange.tip != tip:
                    mirror.push(url, exchange.tip)
            except QuireError as error:
                former, tip = tip, _fetch(mirror, url)
                if tip == former:
                    raise _failure(f"{url} refused the push", error) from None
                continue  # another machine came first
            self._update(tip=exchange.tip, last=report, is_mending=False)
            return report
        raise QuireError("conflict", "The records kept changing during the sync. Try again.")

    def _notice(self, mirror: Mirror, tip: str | None) -> bool:
        """Note what was fetched. Says whether the remote has been rewritten since the last sync."""
        state = self.state()
        assert state is not None
        if mirror.common_ancestor(state.tip, tip) != state.tip:
            state = replace(state, rewritten_at=stamp(), is_mending=True)
        self._save(replace(state, tip=tip))
        return state.is_mending

    def _update(self, **changes: object) -> None:
        if state := self.state():
            self._save(replace(state, **changes))

    def _save(self, state: RemoteState) -> None:
        write_atomically(self._state_file, msgspec.json.encode(state))


def _fetch(mirror: Mirror, url: str) -> str | None:
    try:
        return mirror.fetch(url)
    except QuireError as error:
        raise _failure(f"Cannot reach {url}", error) from None


def _failure(what: str, error: QuireError) -> QuireError:
    return QuireError(error.code, f"{what}, and nothing is lost. {' '.join(error.message.split())}")
