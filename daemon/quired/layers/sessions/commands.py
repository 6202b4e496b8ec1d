"""The commands that agents ran, as items of the sessions layer. Item -N is the call numbered N."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from quire_protocol.methods.recall import Command, Outcome
from quired.core import programs, shell
from quired.db.database import Database, as_json
from quired.index.layers import Document
from quired.layers.sessions.queries.scope import MESSAGE_FOLDER, SESSION_TITLE

_CHARACTERS = 2000
"""The rest of a longer command is a script or a file's content."""
_MESSAGE_CHARACTERS = 120
_INSPECTING = frozenset("df du file hexdump jq lsof od pgrep ps stat strings xxd yq".split())  # noqa: SIM905
"""These change nothing either, but people do ask how they were used."""
_ROUTINE = re.compile(
    r"(?:add|commit)(?: -[AFamqu]*| --(?:all|message|quiet)?)*|checkout -b|switch -c"
    r"|push (?:-u|--set-upstream)"
)
"""Git's subcommand and its options. With any other, such as `--no-verify`, it tells how."""


class Run(NamedTuple):
    item: int
    folder: str
    time: str | None
    line: str
    description: str | None
    is_error: bool | None
    exit_code: int | None
    follows: int | None
    uuid: str
    title: str | None
    session: str
    source: str

    def document(self) -> Document | None:
        if not (essence := essence_of(self.line)):
            return None
        line = self.line.replace(f"{self.folder}/", "") if self.folder else self.line
        return Document(
            item=self.item,
            partition=partition(self.folder),
            text=_searchable(line, self.description),
            time=self.time,
            command=essence,
            failed=bool(self.is_error),
            follows=self.follows,
        )

    def command(self) -> Command:
        outcome: Outcome = "failed" if self.is_error else "succeeded"
        return Command(
            line=self.line if len(self.line) <= _CHARACTERS else f"{self.line[:_CHARACTERS]}…",
            description=self.description,
            outcome="unknown" if self.is_error is None else outcome,
            exit_code=self.exit_code,
        )


def partition(folder: str) -> str:
    return f"commands in {folder}"


def essence_of(line: str) -> str:
    """What its repeats share: `make` for `cd app && make | tail`. '' if it only browses files."""
    return "\n".join(_written(each) for each in shell.parse(line) if _tells(each))


def _searchable(line: str, description: str | None) -> str:
    """Branching, committing and pushing name the work, but say nothing of how it was done.

    With no text, they are found only as what got past a pasted error.
    """
    commands = shell.parse(line)
    others = [each for each in commands if not _is_routine(each)]
    if not any(map(_tells, others)):
        return ""
    if len(others) < len(commands):
        line = "\n".join(map(_written, others))
    for message in _messages(others):
        line = line.replace(message, message[:_MESSAGE_CHARACTERS])
    return "\n".join(filter(None, [description, line[:_CHARACTERS]]))


def _tells(command: shell.Command) -> bool:
    if not command.words or programs.is_filler(command):
        return False
    return programs.unwrapped(command).program in _INSPECTING or not programs.only_looks(command)


def _written(command: shell.Command) -> str:
    return f"{command.text} {' '.join(command.writes)} {command.heredoc}".strip()


def _is_routine(command: shell.Command) -> bool:
    git = programs.git_arguments(command)
    settings = [*command.assignments, *command.words[: -len(git)]]
    options = (word.partition("=")[0] for word in git if word.startswith("-"))
    is_usual = _ROUTINE.fullmatch(" ".join([*git[:1], *options]))
    return bool(is_usual) and not any("=" in each for each in settings)


def _messages(commands: list[shell.Command]) -> Iterator[str]:
    """The commit messages and the like that they pass on."""
    for command in commands:
        if programs.unwrapped(command).program == "gh" or programs.git_arguments(command):
            yield from (each for each in (*command.typed, command.heredoc) if "\n\n" in each)


def runs(db: Database, items: Collection[int]) -> list[Run]:
    calls = [-item for item in items if item < 0]
    return list(map(Run._make, db.rows(_RUNS, (as_json(calls),)))) if calls else []


_RUNS = f"""
    SELECT -c.call_seq, {MESSAGE_FOLDER}, m.timestamp,
           c.command, c.description,
           r.is_error, r.exit_code,
           (
               SELECT seq FROM messages INDEXED BY messages_session
               WHERE session_id = m.session_id AND seq <= m.seq
                 AND agent_id IS m.agent_id AND is_prose
               ORDER BY seq DESC LIMIT 1
           ),
           m.uuid, {SESSION_TITLE}, s.id, s.source
    FROM tool_calls AS c
    CROSS JOIN messages AS m ON m.uuid = c.message_uuid
    CROSS JOIN sessions AS s ON s.id = m.session_id
    LEFT JOIN tool_results AS r ON r.tool_use_id = c.id
    WHERE c.call_seq IN (SELECT value FROM json_each(?))
      AND c.command IS NOT NULL AND c.category = 'shell' AND NOT c.calls_quire
      AND m.visibility = 'visible' AND NOT m.is_meta
"""
