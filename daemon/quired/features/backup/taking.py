"""Taking a backup: while the daemon serves, or before it opens its databases."""

import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import apsw
import msgspec

from quire_protocol.errors import QuireError
from quire_protocol.methods.backups import Backup, BackupPart, BackupReason
from quire_protocol.times import stamp
from quired.core.files import publish, staged
from quired.core.home import Home
from quired.core.lifetime import Lifetime
from quired.db.connect import copy_database, open_read_only
from quired.db.damage import fault_in, suspect
from quired.db.database import Database
from quired.db.schema import MEMORY, SESSIONS, File
from quired.features.backup.container import (
    CONFIG,
    FORMAT_VERSION,
    HOME_FOLDERS,
    MANIFEST,
    BackupManifest,
    reading,
    store_files,
)
from quired.features.backup.directory import BackupDirectory
from quired.layers.graph.transfer import Transfer
from quired.layers.records.privacy import Privacy
from quired.layers.records.sync import RecordSync
from quired.projects.registry import Projects
from quired.projects.store import IN_TREE, read_manifest

_PAGES_A_SLICE = 512


@dataclass
class BackupTaker:
    """For a home whose databases are closed. `OnlineBackup` is for one that is being served."""

    _home: Home

    def _writers(self) -> AbstractContextManager[object]:
        """The lock that holds off those who write records, if there are any."""
        return nullcontext()

    def _copy(self, file: File, target: apsw.Connection) -> None:
        copy_database(file.path(self._home.path), target)

    def take(self, path: Path, reason: BackupReason, *, sessions: bool) -> Backup:
        """Write a checked backup to `path`, which appears whole or not at all."""
        parts: list[BackupPart] = ["memory", "stores"]
        with BackupDirectory(self._home).workspace() as workspace, staged(path) as unfinished:
            # With record writers held off, the files and memory.db show the same moment.
            with self._writers():
                copies = [self._copied(MEMORY, workspace)]
                created_at = stamp()
                checkouts = _private_checkouts(copies[0])
                files = dict(self._files(checkouts))
            if sessions:
                parts.append("sessions")
                copies.append(self._copied(SESSIONS, workspace))
            for copy in copies:
                if fault := fault_in(copy):
                    suspect(self._home)
                    raise apsw.CorruptError(f"{copy.name}: {fault}")

            manifest = BackupManifest(
                FORMAT_VERSION, created_at, reason, parts, len(files), checkouts
            )
            with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as members:
                members.writestr(MANIFEST, msgspec.json.encode(manifest))
                for copy in copies:
                    members.write(copy, copy.name)
                for name, content in files.items():
                    members.writestr(name, content)
                with suppress(FileNotFoundError):
                    members.writestr(CONFIG, self._home.config.read_bytes())
            with reading(unfinished) as container:
                container.verify()
            publish(unfinished, path)
        return msgspec.structs.replace(container.backup, path=str(path))

    def _copied(self, file: File, workspace: Path) -> Path:
        path = file.path(workspace)
        with closing(apsw.Connection(str(path))) as target:
            target.pragma("synchronous", "off")
            self._copy(file, target)
            target.pragma("journal_mode", "delete")  # so that the copy is one file
        return path

    def _files(self, checkouts: dict[str, str]) -> Iterator[tuple[str, bytes]]:
        folders = {f"home/{name}": self._home.path / name for name in HOME_FOLDERS}
        folders |= {f"checkouts/{key}": Path(root, IN_TREE) for key, root in checkouts.items()}
        for name, folder in folders.items():
            for path in store_files(folder):
                with suppress(FileNotFoundError):  # an editor's passing file
                    yield f"{name}/{path.relative_to(folder)}", path.read_bytes()


@dataclass
class OnlineBackup(BackupTaker):
    _db: Database
    _projects: Projects
    _privacy: Privacy
    _record_sync: RecordSync
    _transfer: Transfer
    _lifetime: Lifetime

    def _writers(self) -> AbstractContextManager[object]:
        return self._record_sync.lock

    def take(self, path: Path, reason: BackupReason, *, sessions: bool) -> Backup:
        # A pull may have left private files in a store that is shared by now, and so is skipped.
        for store in self._projects.stores():
            self._privacy.separate(store, self._record_sync.lock)
        with self._transfer.lock:  # or the backup would have half an import
            return super().take(path, reason, sessions=sessions)

    def _copy(self, file: File, target: apsw.Connection) -> None:
        # SQLite carries writes that this connection makes between the slices over to the copy.
        copying = self._db.run(lambda source: target.backup("main", source, file.alias))
        try:
            while not self._db.run(lambda _: copying.step(_PAGES_A_SLICE)):
                self._lifetime.raise_if_stopping()
        finally:
            self._db.run(lambda _: copying.close(force=True))


def is_shared(root: Path) -> bool:
    """Whether git holds the store of this checkout."""
    try:
        manifest = read_manifest(root / IN_TREE)
    except QuireError:
        return False
    return manifest is not None and manifest.visibility == "shared"


def checkouts_in(memory: Path, condition: str = "true") -> dict[str, str]:
    """The folder of each checkout that a memory.db knows."""
    with open_read_only(memory) as connection:
        sql = f"SELECT id, root FROM checkouts WHERE NOT retired AND {condition}"
        return {str(key): str(root) for key, root in connection.execute(sql)}


def _private_checkouts(memory: Path) -> dict[str, str]:
    return {
        key: root
        for key, root in checkouts_in(memory, "in_tree").items()
        if Path(root, IN_TREE).is_dir()
        and not Path(root, IN_TREE).is_symlink()
        and not is_shared(Path(root))
    }
