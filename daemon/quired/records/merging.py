"""What follows a project when it turns out to be a clone of another."""

from quired.db.database import Database
from quired.db.journal import Journal
from quired.home import Home


def merge_projects(home: Home, db: Database, journal: Journal, former: str, remaining: str) -> None:
    """Candidates and tombstones are filed under a project's id; versions under a checkout's."""
    sql = "UPDATE OR REPLACE forgotten_records SET owner = ? WHERE owner = ?"
    db.execute(sql, (remaining, former))
    if files := list(home.candidates(former).glob("*.md")):
        moved = {home.candidates(remaining) / path.name: path.read_bytes() for path in files}
        journal.apply({**moved, **dict.fromkeys(files)})
