from contextlib import closing

import pytest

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
