"""What a session shows of the repository that was in one of its folders."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from quired.core.programs import git_arguments, unwrapped
from quired.core.shell import parse
from quired.db.database import Database
from quired.layers.sessions.paths import relative
from quired.projects.repository import normalized_remote

_MOST_COMMANDS = 200
_MOST_FILES = 300
_SHORTEST_LINE = 16
_NAMING_COMMITS = {"commit", "log", "show", "rev-parse", "cherry-pick", "revert", "merge", "reflog"}
# As `git log`, `git log --oneline --graph` and `git commit` begin their lines.
_COMMIT = re.compile(
    r"^(?:(commit |\[[^\]\n]{1,100} )|[*| ]{0,20})([0-9a-f]{7,40})(?:[] ]|$)", re.M
)
_REMOTE = re.compile(r"^(?:To |origin\t)((?:[\w+]+://|[\w.-]+@|[\w-]+\.[\w.-]+:)\S+)", re.M)


@dataclass
class Clues:
    session: str
    folder: str
    began: str | None = None
    remotes: set[str] = field(default_factory=set)
    commits: set[str] = field(default_factory=set)
    """Hashes, whole or abbreviated."""
    files: dict[str, set[str]] = field(default_factory=dict)
    """Each file that it read or edited, with the telling lines that it added there."""


def clues_of(db: Database, session: str, folder: str) -> Clues:
    clues = Clues(session, folder)
    for own, clues.began, remote, commit in db.rows(_SESSION, (session,)):
        if own == folder:
            clues.remotes |= {normalized_remote(remote)} if remote else set()
            clues.commits |= {commit} if commit else set()
    for script, cwd, output in db.rows(_GIT_CALLS, (session, _MOST_COMMANDS)):
        asked = _asked_of_git(script, folder) if relative(cwd or "", folder) == "" else set()
        if asked & _NAMING_COMMITS:
            found = _COMMIT.findall(output)
            # One short hash in 27 is all digits. With no label before it, that may be any number.
            clues.commits.update(each for label, each in found if label or not each.isdigit())
        if asked & {"push", "remote"}:
            clues.remotes.update(map(normalized_remote, _REMOTE.findall(output)))
    for path, added in db.rows(_FILES, (session, _MOST_FILES)):
        clues.files.setdefault(path, set()).update(telling_lines(added or ""))
    return clues


def telling_lines(text: str) -> set[str]:
    lines = (line.strip() for line in text.splitlines())
    return {line for line in lines if len(line) >= _SHORTEST_LINE}


def _asked_of_git(script: str, folder: str) -> set[str]:
    """Its git commands. A script that turns to another folder may tell of another repository."""
    asked = set()
    for command in map(unwrapped, parse(script)):
        turns = ("cd", "pushd") if command.program != "git" else ("-C", "--git-dir")
        for word, path in pairwise(command.words):
            if word in turns and path != "." and relative(path, folder) != "":
                return set()
        asked.update(git_arguments(command)[:1])
    return asked


_SESSION = "SELECT project_path, started_at, git_remote, git_commit FROM sessions WHERE id = ?"
_GIT_CALLS = """
    SELECT command, coalesce(iif(json_valid(input_json), input_json ->> 'workdir', NULL), cwd),
           substr(content, 1, 4000)
    FROM tool_calls AS c CROSS JOIN tool_results ON tool_use_id = id
    CROSS JOIN messages ON uuid = c.message_uuid
    WHERE c.session_id = ? AND instr(command, 'git ') AND content IS NOT NULL LIMIT ?
"""
_FILES = """
    SELECT path, substr(added, 1, 4000)
    FROM tool_calls AS c CROSS JOIN tool_files AS f ON f.tool_use_id = id
    LEFT JOIN tool_results AS r ON r.tool_use_id = id
    WHERE c.session_id = ? AND category IN ('read', 'edit') AND is_error IS NOT 1 LIMIT ?
"""
