"""What a daemon does between claiming its home and serving it."""

import logging
import os
import shlex
import sys
from collections.abc import Iterator

import apsw

from quire_protocol.errors import QuireError
from quire_protocol.methods.backups import BackupPart
from quired.core.home import Home
from quired.core.systemd import Systemd
from quired.core.wiring import Services
from quired.db.connect import prepare
from quired.db.damage import (
    DAMAGE,
    SetAside,
    examine,
    is_suspected,
    note_vanished,
    set_aside,
    suspect,
)
from quired.db.database import Database
from quired.db.journal import Journal
from quired.db.schema import INDEX, MEMORY, SESSIONS, migrations
from quired.features.backup.container import DATABASES
from quired.features.backup.directory import BackupDirectory
from quired.features.backup.restoring import JUST_RESTORED, Restorer
from quired.features.backup.taking import BackupTaker
from quired.features.transfer.arrivals import Arrivals
from quired.layers.graph.erasing import GraphEraser
from quired.layers.graph.transfer import Transfer
from quired.layers.records.forgetting import Eraser
from quired.layers.sessions.forgetting import Forgetting

log = logging.getLogger(__name__)

_PRE_MIGRATION_COPIES = 3


def recover(services: Services) -> None:
    """Bring the home to a sound and current state, whatever ended the last daemon."""
    home = services.get(Home)
    checking_every_page = is_suspected(home)
    try:
        _repair_files(home, services.get(BackupDirectory), services.get(Restorer))
        services.get(Journal).finish()
        _finish_import(services)
        _honour_tombstones(services)
        # Building and starting them reads the databases, and may meet damage.
        for worker in services.every(services.plugins.workers):
            worker.start()
    except apsw.Error as error:
        if isinstance(error, DAMAGE) and not checking_every_page:
            log.exception("a database is damaged; starting over to find out which")
            suspect(home)
            if not services.get(Systemd).listener:  # systemd starts us again, with its socket
                os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
        raise QuireError(
            "unavailable",
            f"Cannot use the databases in {home.path}: {error}."
            " See that the folder is writable and its disk has room, and try again.",
        ) from None


def _repair_files(home: Home, directory: BackupDirectory, restorer: Restorer) -> None:
    directory.sweep()
    restorer.resume()
    _notice_vanished(home, directory)
    versions = examine(home)
    outdated = [
        file
        for file in (MEMORY, SESSIONS)
        if file in versions and versions[file] < len(migrations(file))
    ]
    if outdated:
        if MEMORY not in versions:
            prepare(home, [MEMORY])
        path = directory.new_path("pre-migration")
        BackupTaker(home).take(path, "pre-migration", sessions=SESSIONS in outdated)
        directory.prune("pre-migration", _PRE_MIGRATION_COPIES)
        log.info("the databases are about to be migrated; %s has them as they were", path)
    prepare(home)
    restorer.carry_out()


def _notice_vanished(home: Home, directory: BackupDirectory) -> None:
    for part, file in DATABASES.items():
        # The index is made last, so a first start that was cut short has none.
        if not file.path(home.path).exists() and (
            INDEX.path(home.path).exists()
            or any(part in backup.parts for backup in directory.contents()[0])
        ):
            note_vanished(home, file)


def _finish_import(services: Services) -> None:
    try:
        services.get(Transfer).resume()
        services.get(Arrivals).resume()
    except (OSError, apsw.FullError, QuireError):
        log.exception("cannot finish an import; `quire doctor` and the next import try again")


def _honour_tombstones(services: Services) -> None:
    db = services.get(Database)
    if db.value("SELECT 1 FROM marks WHERE name = ?", (JUST_RESTORED,)):
        try:
            services.get(Eraser).reapply()
            services.get(Forgetting).reapply()
            services.get(GraphEraser).reapply()
        except (OSError, QuireError):
            log.exception("cannot erase what the restore brought back; the next start tries again")
        else:
            db.execute("DELETE FROM marks WHERE name = ?", (JUST_RESTORED,))


class DamageReport:
    """Says which databases have been set aside, for as long as nobody has dealt with them."""

    def __init__(self, home: Home, directory: BackupDirectory) -> None:
        self._directory = directory
        # Files are set aside only at the start, and finding a good backup means reading it whole.
        self._advice = {each: self._advise(each) for each in set_aside(home)}

    def current(self) -> Iterator[tuple[str, str]]:
        """What happened to each, and what to do."""
        for damaged, advice in self._advice.items():
            if damaged.path.exists():
                name = f"{damaged.file.stem}.db"
                if damaged.has_vanished:
                    yield f"{name} had vanished, and {damaged.path} stands for it.", advice
                else:
                    yield f"{name} was damaged, and has been set aside as {damaged.path}.", advice

    def notices(self) -> list[str]:
        return [" ".join(loss) for loss in self.current()]

    def _advise(self, damaged: SetAside) -> str:
        part: BackupPart = "memory" if damaged.file == MEMORY else "sessions"
        carry_on = "To carry on without what it held, move that file out of its folder."
        if backup := self._directory.newest_good(part, damaged.moment):
            command = shlex.join(["quire", "backup", "restore", backup.path, "--only", part])
            return f"The newest good backup is from {backup.created_at}: run `{command}`."
        return f"There is no good backup of it in {self._directory.path}. {carry_on}"
