"""Every move that a record can make. Only that belongs here: no I/O, and no caller's rights."""

from typing import Literal

from quire_protocol.errors import QuireError
from quire_protocol.methods.records import Record, Status
from quired.ids import short_id

Action = Literal["edit", "approve", "reject", "supersede", "archive", "restore"]

MOVES: dict[Status, dict[Action, Status]] = {
    "candidate": {"edit": "candidate", "approve": "active", "reject": "rejected"},
    "rejected": {},
    "active": {"edit": "active", "supersede": "superseded", "archive": "archived"},
    "superseded": {},
    "archived": {"restore": "active"},
}


def status_after(action: Action, record: Record) -> Status:
    if record.kind == "knowledge":
        raise QuireError("invalid_state", f"That is a plain note. Change {record.path} directly.")
    moves = MOVES[record.status]
    if action not in moves:
        way_out = f"You can {' or '.join(moves)} it" if moves else "That is final"
        raise QuireError(
            "invalid_state",
            f"Cannot {action} {short_id(record.id)}: its status is {record.status}. {way_out}.",
        )
    return moves[action]
