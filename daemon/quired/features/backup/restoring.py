"""Restoring a backup.

A running daemon is full of what it has read, so it only checks and unpacks the backup, into
`restore/`, and ends. The next daemon, before it opens anything:

1. backs up what is about to be replaced;
2. writes the changes to the stores into the unpacked memory.db, as intents of the journal;
3. marks the folder as ready, which is the point of no return;
4. renames the databases into place.

A crash at any point leaves the next start to carry on. An error before step 3 changes nothing.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import apsw
import msgspec
from msgspec.structs import replace

from quire_protocol.errors import QuireError
from quire_protocol.methods.backups import BackupPart, Restoration
from quired.core.files import check_writable, sync_to_disk, write_atomically
from quired.core.home import Home
from quired.db.connect import copy_database, open_read_only, renew_lineage, replace_database
from quired.db.damage import fault_in, move_database, set_aside, suspect
from quired.db.journal import Changes, intend
from quired.db.schema import MEMORY, SESSIONS, TOMBSTONE_TABLES, migrate, refuse_newer
from quired.features.backup.container import (
    DATABASES,
    HOME_FOLDERS,
    Container,
    reading,
    store_files,
    unusable,
)
from quired.features.backup.directory import BackupDirectory
from quired.features.backup.taking import BackupTaker, checkouts_in, is_shared
from quired.projects.store import IN_TREE

JUST_RESTORED = "just-restored"
"""A mark in memory.db, until what had been destroyed has been destroyed again."""

_PLAN = "plan.json"
_SOURCE = "backup.zip"
_READY = "ready"
_PRE_RESTORE_COPIES = 3


class Restorer:
    def __init__(self, home: Home, directory: BackupDirectory) -> None:
        self._home = home
        self._directory = directory
        self._pending = home.path / "restore"
        self._outcome = directory.path / "last-restore.json"

    def stage(self, path: Path, only: list[BackupPart], *, dry_run: bool) -> Restoration:
        """Check the backup at `path`, and leave it for the next daemon to restore."""
        with self._directory.workspace() as workspace, reading(path) as container:
            if missing := [part for part in only if part not in container.backup.parts]:
                raise QuireError("not_found", f"{path} has no {missing[0]}. Choose another backup.")
            parts = [part for part in container.backup.parts if part in only or not only]
            container.verify()
            for file in (DATABASES[part] for part in parts if part in DATABASES):
                unpacked = container.extract(file, workspace)
                if fault := fault_in(unpacked):
                    raise unusable(path, fault)
                with open_read_only(unpacked) as connection:
                    refuse_newer(file, path, connection.pragma("user_version"))
                migrate(file, unpacked)
            plan = Restoration(
                container.backup, parts, str(self._directory.new_path("pre-restore"))
            )
            if dry_run:
                return replace(plan, state="checked")
            if self._pending.exists():
                raise QuireError("conflict", "Another restore is under way. Try again after it.")
            shutil.copyfile(path, workspace / _SOURCE)
            (workspace / _PLAN).write_bytes(msgspec.json.encode(plan))
            for each in (*workspace.iterdir(), workspace):
                sync_to_disk(each)
            suspect(self._home)  # damage would otherwise stop the backup of what is replaced
            workspace.rename(self._pending)
        sync_to_disk(self._home.path)
        return plan

    def last(self) -> Restoration | None:
        return _read_plan(self._outcome) if self._outcome.exists() else None

    def resume(self) -> None:
        """Complete a restore that is past the point of no return."""
        if not (self._pending / _READY).exists():
            return
        plan = _read_plan(self._pending / _READY)
        for file in (SESSIONS, MEMORY):
            if file.path(self._pending).exists():
                replace_database(file.path(self._pending), file.path(self._home.path))
        for damaged in set_aside(self._home):
            if damaged.file.stem in plan.parts:
                move_database(damaged.path, self._directory.path / damaged.path.name)
        self._conclude(self._pending / _READY)
        self._directory.prune("pre-restore", _PRE_RESTORE_COPIES)

    def carry_out(self) -> None:
        """Restore what has been staged, if anything. The home's databases must be closed."""
        if not self._pending.exists():
            return
        plan = _read_plan(self._pending / _PLAN)
        try:
            if not os.path.exists(plan.pre_restore):
                BackupTaker(self._home).take(
                    Path(plan.pre_restore), "pre-restore", sessions="sessions" in plan.parts
                )
            self._prepare(plan)
            write_atomically(self._pending / _READY, _encoded(plan, state="done"))
        except (OSError, apsw.Error, QuireError) as error:
            for path in self._pending.iterdir():  # first, since it may be room that is lacking
                if path.name != _PLAN:
                    path.unlink()
            failure = _encoded(plan, state="failed", error=str(error))
            write_atomically(self._pending / _PLAN, failure)
            self._conclude(self._pending / _PLAN)
        self.resume()

    def _prepare(self, plan: Restoration) -> None:
        present = MEMORY.path(self._home.path)
        known = checkouts_in(present)
        with reading(self._pending / _SOURCE) as container:
            changes = self._changes(container, known, plan) if "stores" in plan.parts else {}
        for path in changes:
            check_writable(path)

        with closing(apsw.Connection(str(MEMORY.path(self._pending)))) as restored:
            if "memory" not in plan.parts:
                copy_database(present, restored)
            with restored:
                restored.execute("DELETE FROM intents")  # a backup does not choose what is written
                intend(restored, changes)
                _keep_tombstones(present, restored)
                for lost in (each for each in set_aside(self._home) if each.file is MEMORY):
                    with suppress(apsw.Error):  # as far as it can still be read
                        _keep_tombstones(lost.path, restored)
                renew_lineage(restored)
                restored.execute("REPLACE INTO marks VALUES (?, '')", (JUST_RESTORED,))
            # Closing would do this too, but would keep quiet about a full disk.
            restored.pragma("wal_checkpoint", "truncate")
        in_tree = checkouts_in(MEMORY.path(self._pending), "in_tree").values()
        plan.skipped += [
            f"{Path(root, IN_TREE)}: it is newer than the backup; run `quire init` there again"
            for root in checkouts_in(present, "in_tree").values()
            if root not in in_tree and Path(root, IN_TREE).is_dir()
        ]

    def _changes(self, container: Container, known: dict[str, str], plan: Restoration) -> Changes:
        folders = {f"home/{name}": self._home.path / name for name in HOME_FOLDERS}
        rehomed: dict[Path, bytes] = {}
        for key, former in container.manifest.checkouts.items():
            root = Path(known.get(key, former))
            if is_shared(root) and (project := self._project_of(key)):
                # Git decides what that folder holds by now, and private files live in the home.
                home = self._home.project_store(project)
                files = container.files(f"checkouts/{key}")
                rehomed |= {home / n: files[n] for n in files if "/" in n and "/." not in n}
            elif obstacle := _obstacle(root, known):
                plan.skipped.append(f"{root / IN_TREE}: {obstacle}")
            else:
                folders[f"checkouts/{key}"] = root / IN_TREE
        changes = {
            path: content
            for name, folder in folders.items()
            for path, content in _differences(folder, container.files(name))
        }
        changes |= rehomed
        if not self._home.config.exists() and (config := container.config()):
            changes[self._home.config] = config
        return changes

    def _project_of(self, checkout: str) -> str | None:
        """In the memory.db that there will be after the restore."""
        restored = MEMORY.path(self._pending)
        sql = "SELECT project FROM checkouts WHERE id = ?"
        with open_read_only(restored if restored.exists() else MEMORY.path(self._home.path)) as db:
            return next((str(project) for (project,) in db.execute(sql, (checkout,))), None)

    def _conclude(self, outcome: Path) -> None:
        write_atomically(self._outcome, outcome.read_bytes())
        with self._directory.workspace() as bin_:
            self._pending.rename(bin_ / "restore")  # at once: half a folder would look staged
        sync_to_disk(self._home.path)


def _obstacle(root: Path, known: dict[str, str]) -> str | None:
    if not root.is_dir():
        return "its project's folder is gone"
    if str(root) not in known.values():
        return "Quire did not know this checkout; `quire init --rewrite` there brings it back"
    if (root / IN_TREE).is_symlink():
        return "it is a link"
    return "it is shared by now, so git decides what it holds" if is_shared(root) else None


def _differences(folder: Path, wanted: dict[str, bytes]) -> Iterator[tuple[Path, bytes | None]]:
    """What makes `folder` hold `wanted`, and nothing else that a backup would take."""
    present = {str(path.relative_to(folder)): path for path in store_files(folder)}
    for name, content in wanted.items():
        path = folder / name
        if not path.parent.resolve().is_relative_to(folder.resolve()):
            raise QuireError("path_denied", f"{path} leads out of its store. Remove that link.")
        if name not in present or path.read_bytes() != content:
            yield path, content
    yield from ((path, None) for name, path in present.items() if name not in wanted)


def _keep_tombstones(present: Path, restored: apsw.Connection) -> None:
    """What has been destroyed since the backup must not come back with it."""
    with open_read_only(present) as source:
        for table in filter(partial(source.table_exists, None), TOMBSTONE_TABLES):
            for row in source.execute(f"SELECT * FROM {table}"):
                places = ", ".join("?" * len(row))
                restored.execute(f"INSERT OR IGNORE INTO {table} VALUES ({places})", row)


def _read_plan(path: Path) -> Restoration:
    return msgspec.json.decode(path.read_bytes(), type=Restoration)


def _encoded(plan: Restoration, **changes: str) -> bytes:
    return msgspec.json.encode(replace(plan, **changes))
