from contextlib import closing

import pytest

from quired.db.checkpoints import ATTENTION_SECONDS, FEW_PAGES, Checkpoints
from quired.db.database import Database
from quired.home import Home

MARKS = "SELECT value FROM marks WHERE name = 'colour'"


@pytest.fixture
def db(tmp_path):
    with closing(Database(Home(tmp_path))) as database:
        yield database


def test_rows_are_remembered_until_any_kind_of_write(db):
    assert db.remembered("SELECT random()") == db.remembered("SELECT random()")
    assert db.remembered(MARKS) == []
    db.execute("INSERT INTO marks VALUES ('colour', 'red')")
    assert db.remembered(MARKS) == [("red",)]
    db.run(lambda connection: connection.execute("DELETE FROM marks"))
    assert db.remembered(MARKS) == []


def test_what_a_failed_transaction_saw_is_not_remembered(db):
    def fail(connection):
        connection.execute("INSERT INTO marks VALUES ('colour', 'red')")
        assert db.remembered(MARKS) == [("red",)]
        raise KeyError

    with pytest.raises(KeyError):
        db.write(fail)
    assert db.remembered(MARKS) == []


def test_a_reader_sees_the_daemons_writes(db, tmp_path):
    with closing(Database(Home(tmp_path, read_only=True))) as reader:
        assert reader.remembered(MARKS) == []
        db.execute("INSERT INTO marks VALUES ('colour', 'red')")
        assert reader.remembered(MARKS) == [("red",)]


def test_the_log_stays_short_only_while_somebody_is_searching(db, tmp_path):
    def pages_in_log_after_writing():
        for _ in range(30):
            db.execute("REPLACE INTO marks VALUES ('filling', hex(randomblob(200000)))")
        return (tmp_path / "memory.db-wal").stat().st_size / 4096

    now = 0
    db.checkpoints = Checkpoints(lambda: now)
    db.checkpoints.keep_short()
    assert pages_in_log_after_writing() < 1.5 * FEW_PAGES
    now += ATTENTION_SECONDS
    assert pages_in_log_after_writing() > 2 * FEW_PAGES
