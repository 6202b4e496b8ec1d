"""What follows a project when it turns out to be a clone of another."""

from quired.db.database import Database
from quired.files import make_folder, sync_folder
from quired.home import Home


def merge_projects(home: Home, db: Database, former: str, remaining: str) -> None:
    """Candidates and tombstones are filed under a project's id; all else under a checkout's."""
    sql = "UPDATE OR REPLACE forgotten_records SET owner = ? WHERE owner = ?"
    db.execute(sql, (remaining, former))
    destination = home.candidates(remaining)
    make_folder(destination)
    for path in home.candidates(former).glob("*.md"):
        path.rename(destination / path.name)
    sync_folder(destination)
