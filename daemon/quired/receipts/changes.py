"""The edits that past sessions made to a file, and the prompts that led to them."""

import os
from typing import Any, NamedTuple

from quire_protocol.methods.receipts import FileChange
from quired.db.database import Database, as_json
from quired.receipts.originals import text_of
from quired.receipts.worktree import Worktree
from quired.stores.projects import Projects
from quired.stores.views import View

# The agents' tools that change the file they name, in lower case.
_EDITING_TOOLS = (
    "apply_patch",
    "edit",
    "multiedit",
    "notebookedit",
    "patch",
    "replace",
    "strreplacefile",
    "write",
    "write_file",
    "writefile",
)
_PROMPT_CHARACTERS = 1000
_SHORTEST_CLUE = 6


class _Edit(NamedTuple):
    seq: int
    message_id: str
    session_id: str
    session_title: str | None
    provider: str
    branch: str | None
    timestamp: str | None
    path: str
    wrote_line: bool


class Changes:
    def __init__(self, db: Database, projects: Projects) -> None:
        self._db = db
        self._projects = projects

    def of(
        self, view: View, tree: Worktree, file: str, line: int | None, limit: int
    ) -> tuple[list[FileChange], int]:
        """One change for each prompt, and how many more there are beyond `limit`."""
        assert view.place
        roots = {*self._projects.roots(view.place.project.id), *tree.history.worktrees()}
        names = {file, *tree.history.former_names(file)}
        bindings = {
            "paths": as_json([os.path.join(root, name) for root in roots for name in names]),
            "tools": as_json(_EDITING_TOOLS),
            "clue": _clue(tree, file, line),
        }
        changes: dict[tuple[str, str | None], FileChange] = {}
        for edit in map(_Edit._make, self._db.rows(_EDITS, bindings)):
            prompt_id, prompt = self._prompt(edit)
            fields: dict[str, Any] = edit._asdict() | {
                "prompt_id": prompt_id,
                "prompt": prompt,
                "edits": 0,
            }
            del fields["seq"], fields["wrote_line"]
            change = changes.setdefault((edit.session_id, prompt_id), FileChange(**fields))
            change.edits += 1
            change.wrote_line |= bool(edit.wrote_line)
        ordered = sorted(changes.values(), key=lambda each: not each.wrote_line)
        return ordered[:limit], len(ordered[limit:])

    def _prompt(self, edit: _Edit) -> tuple[str | None, str | None]:
        bindings = {"session": edit.session_id, "time": edit.timestamp, "seq": edit.seq}
        found = self._db.rows(_PROMPT, bindings | {"length": _PROMPT_CHARACTERS})
        return found[0] if found else (None, None)


def _clue(tree: Worktree, file: str, line: int | None) -> str | None:
    """The line's text as it would stand in a call's JSON, if it is telling enough to look for."""
    text = "".join((text_of(tree, file) or [])[line - 1 : line]).strip() if line else ""
    return as_json(text)[1:-1] if len(text) >= _SHORTEST_CLUE else None


_EDITS = """
    SELECT m.seq, m.uuid, s.id, s.title, s.source, s.git_branch, m.timestamp, f.path,
           instr(c.input_json, :clue) > 0
    FROM tool_files AS f
    JOIN tool_calls AS c ON c.id = f.tool_use_id
    JOIN messages AS m ON m.uuid = c.message_uuid
    JOIN sessions AS s ON s.id = m.session_id
    LEFT JOIN tool_results AS r ON r.tool_use_id = c.id
    WHERE f.path IN (SELECT value FROM json_each(:paths))
      AND lower(c.name) IN (SELECT value FROM json_each(:tools))
      AND r.is_error IS NOT 1
    GROUP BY c.id
    ORDER BY m.timestamp DESC, m.seq DESC
"""
# A subagent's "user" is the agent that started it, so its edits go back to the person's prompt.
_PROMPT = """
    SELECT uuid, substr(text, 1, :length) FROM messages
    WHERE session_id = :session AND is_prose AND role = 'user' AND NOT is_sidechain
      AND (timestamp, seq) < (:time, :seq)
    ORDER BY timestamp DESC, seq DESC LIMIT 1
"""
