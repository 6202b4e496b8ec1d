"""Changes to several files, cut short at each step in turn. Random kills seldom hit them all."""

import itertools
import os
import shutil
import zipfile
from contextlib import closing, contextmanager, suppress

import pytest

from quired.core.home import Home
from quired.core.wiring import Services
from quired.db import journal
from quired.db.database import Database
from quired.features.backup.recovery import recover
from quired.features.backup.restoring import Restorer
from quired.features.backup.taking import BackupTaker
from quired.plugins import PLUGINS
from tests.support.foreign import write


class Crash(BaseException):
    pass


@contextmanager
def crashing_at(step):
    """Let `step` renames happen. Yields a list, which is left empty if there were no more."""
    crashed, renames = [], itertools.count()

    def counted(rename):
        def maybe(*paths):
            if next(renames) == step:
                crashed.append(paths)
                raise Crash
            rename(*paths)

        return maybe

    with pytest.MonkeyPatch.context() as patch, suppress(Crash):
        for name in ("replace", "rename", "link"):
            patch.setattr(os, name, counted(getattr(os, name)))
        yield crashed


@pytest.fixture
def db(tmp_path):
    with closing(Database(Home(tmp_path))) as db:
        yield db


def test_an_interrupted_change_is_finished_but_spares_later_edits(db, tmp_path):
    new, old, edited = (tmp_path / name for name in ("new", "old", "edited"))
    old.write_text("old")
    db.write(lambda connection: journal.intend(connection, {new: b"1", old: None, edited: b"2"}))
    edited.write_text("mine")
    assert journal.Journal(db).finish() == []
    assert (new.read_text(), old.exists(), edited.read_text()) == ("1", False, "mine")


def test_an_obstacle_holds_up_no_other_change_and_loses_nothing(db, tmp_path):
    (tmp_path / "folder").write_text("in the way")
    db.write(lambda connection: journal.intend(connection, {tmp_path / "folder/a": b"a"}))
    changes = journal.Journal(db)
    changes.apply({tmp_path / "b": b"b", tmp_path / "c": b"c"})
    (tmp_path / "folder").unlink()
    changes.apply({tmp_path / "d": b"d"})
    assert [(tmp_path / name).read_text() for name in ("folder/a", "b", "c", "d")] == [*"abcd"]


def test_failing_database_work_leaves_no_file(db, tmp_path):
    with pytest.raises(ZeroDivisionError):
        journal.Journal(db).apply({tmp_path / "store/a": b"a"}, also=lambda _: 1 / 0)
    assert list((tmp_path / "store").iterdir()) == []


def test_a_change_is_whole_wherever_it_is_cut(db, tmp_path):
    for step in range(3):
        paths = [tmp_path / f"{step}{name}" for name in "abc"]
        with crashing_at(step) as crashed:
            journal.Journal(db).apply(dict.fromkeys(paths, b"new"))
        assert crashed and sum(path.exists() for path in paths) == step
        journal.Journal(db).finish()
        assert [path.read_text() for path in paths] == ["new"] * 3


def test_a_restore_is_whole_wherever_it_is_cut(tmp_path):
    def set_state(home, state):
        with closing(Database(home)) as db:
            db.execute("REPLACE INTO marks VALUES ('state', ?)", (state,))
            db.execute(f"CREATE TABLE transcripts.{state} (x)")
        write(home.global_store, {"knowledge/both.md": state, f"knowledge/{state}.md": state})

    home = Home(tmp_path / "staged")
    home.path.mkdir()
    set_state(home, "old")
    BackupTaker(home).take(tmp_path / "backup.zip", "manual", sessions=True)
    set_state(home, "new")
    Services(PLUGINS, home).get(Restorer).stage(tmp_path / "backup.zip", [], dry_run=False)
    shutil.copytree(home.path, tmp_path / "template")

    for step in itertools.count():
        shutil.rmtree(home.path)
        shutil.copytree(tmp_path / "template", home.path)
        with crashing_at(step) as crashed:
            Services(PLUGINS, home).get(Restorer).carry_out()
        recover(services := Services(PLUGINS, home))
        with closing(services.get(Database)) as db:
            assert db.value("SELECT value FROM marks WHERE name = 'state'") == "old"
            assert db.rows("SELECT 1 FROM transcripts.sqlite_schema WHERE name = 'new'") == []
        notes = {path.name: path.read_text() for path in home.global_store.rglob("*.md")}
        assert notes == {"both.md": "old", "old.md": "old"}
        assert services.get(Restorer).last().state == "done"
        (kept,) = home.path.glob("backups/pre-restore-*")
        assert zipfile.ZipFile(kept).read("home/global/knowledge/both.md") == b"new"
        if not crashed:
            break
    assert step >= 5
