"""The commands that built, tested and linted a project, and which of them are its own. No I/O."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from quired.core.programs import git_arguments, is_filler, only_looks
from quired.core.shell import Command
from quired.core.text import words_in
from quired.layers.sessions.digests.events import Event, ToolUse
from quired.layers.sessions.digests.places import ProjectPaths

Purpose = Literal["build", "test", "lint", "types"]
Check = tuple[Purpose, str]

# Programs, and the names that projects give to their scripts and targets. The first match counts.
_NAMES: dict[Purpose, str] = {
    "types": "typecheck types tsc mypy pyright basedpyright phpstan psalm dialyzer",
    "lint": "lint clippy vet ruff eslint biome oxlint flake8 pylint rubocop shellcheck credo"
    " ktlint detekt swiftlint staticcheck checkstyle phpcs analyze",
    "test": "test tests pytest unittest tox nox jest vitest mocha rspec phpunit pest ctest nextest"
    " bats verify",
    "build": "build compile assemble xcodebuild msbuild ninja",
}
_NOT_CHECKS = frozenset(
    """gh glab mkdir rm cp mv touch chmod ln curl wget kill pkill sudo open code xargs export source
    install add remove uninstall get init new help version --version --help -h --fix --write fix
    format fmt watch --watch info show view list""".split()  # noqa: SIM905
)
_NEVER_ENDED = re.compile(r"Process running with|running in (?:the )?background")
_FAILURE = re.compile(
    r"not found|unrecognized|unknown command|no such file|missing script|no rule to make"
    r"|^\W{0,4}(?:error\b|fail|panic)|\b[1-9]\d{0,6} (?:fail|error|problem|issue)|: error\b"
    rf"|{_NEVER_ENDED.pattern}",
    re.IGNORECASE | re.MULTILINE,
)
_NAMES_A_PART = re.compile(r"\w/\w|::|\w\.[a-z]{1,4}\b")
_LEADING_WORDS = 4
_FEW_SESSIONS = 4
_LONGEST = 120


def passed_checks(events: Iterable[Event], places: ProjectPaths) -> list[Check]:
    found: dict[Check, None] = {}
    for event in events:
        for call in (each for each in event.calls if each.script and each.succeeded):
            for folder, command in places.commands(event, call):
                if (purpose := _purpose(command)) and _passed(call, command):
                    below = places.relative(folder)
                    text = f"cd {shlex.quote(below)} && {command.text}" if below else command.text
                    found[purpose, text] = None
    return list(found)


def usual_checks(sessions: Iterable[list[Check]]) -> list[tuple[Purpose, str, int]]:
    """For each purpose, the command that passed in the most sessions, and in how many.

    One session is enough only while there are few, and for a command that names no file.
    """
    checked = list(filter(None, sessions))
    counts = Counter(check for checks in checked for check in checks)
    best: dict[Purpose, tuple[Purpose, str, int]] = {}
    for (purpose, text), count in sorted(counts.items(), key=lambda c: (-c[1], len(c[0][1]))):
        if count > 1 or (len(checked) <= _FEW_SESSIONS and not _NAMES_A_PART.search(text)):
            best.setdefault(purpose, (purpose, text, count))
    return [best[purpose] for purpose in reversed(_NAMES) if purpose in best]


def _purpose(command: Command) -> Purpose | None:
    if not command.words or only_looks(command) or is_filler(command) or git_arguments(command):
        return None
    if len(command.text) > _LONGEST or "\n" in command.text or "$" in command.text:
        return None
    words = [command.program, *command.words[1:]]
    operands = [word for word in words if word[:1] != "-" and "=" not in word][:_LEADING_WORDS]
    if _NOT_CHECKS.intersection([*words, *command.typed]):
        return None
    for at, word in enumerate(operands):
        # A path is what the command works on, unless it is the script that an interpreter runs.
        is_script = at == 1 and operands[0] in ("sh", "bash")
        if at and not is_script and ("/" in word or "." in word):
            continue
        parts = set(words_in(word.rpartition("/")[2].lower()))
        for purpose, names in _NAMES.items():
            if parts.intersection(names.split()):
                return None if parts & _NOT_CHECKS else purpose
        is_cargo_check = operands[: at + 1] == ["cargo", "check"]
        if is_cargo_check or word.lower() in ("type-check", "check-types"):
            return "types"
    return "build" if operands == ["make"] else "lint" if "check" in operands else None


def _passed(call: ToolUse, command: Command) -> bool:
    """A pipe or a later command hides its status, and then only its output can tell."""
    at = next(at for at, each in enumerate(call.commands) if each is command)
    is_hidden = any(each.joint != "&&" for each in call.commands[at + 1 :]) or command.joint == "||"
    return not (_FAILURE if is_hidden else _NEVER_ENDED).search(call.output or "")
