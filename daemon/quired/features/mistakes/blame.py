"""The line of an instruction file that a failing command follows."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from quire_protocol.methods.mistakes import Instruction, Mistake
from quired.core.instructions import imported_names, instruction_files
from quired.core.notes import text_runs, without_code
from quired.core.shell import parse
from quired.core.text import decode_text

_PERSONAL_FOLDERS = {
    "claude": ".claude",
    "codex": ".codex",
    "copilot": ".copilot",
    "gemini": ".gemini",
    "opencode": ".config/opencode",
    "pi": ".pi/agent",
}
_LARGEST_FILE = 1024 * 1024
_LINE_CHARACTERS = 500

_SPAN = re.compile(r"`([^`]+)`")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_CLAUSE_END = re.compile(r"[.;!?] |, (?=use|run|always|but)", re.IGNORECASE)
_FORBIDS = re.compile(
    r"\b(?:never|not|don.t|avoid|instead of|rather than|wrong|bad)\b|❌", re.IGNORECASE
)
_DIRECTS = re.compile(r"\b(?:always|prefix|use|run|must|every|all|before|through)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    place: Instruction
    commands: list[list[str]]
    """The words of each command that it shows as one to run."""
    prose: str
    """Its words, less those that forbid something, and less their markup."""


def instruction_lines(root: Path, folders: Iterable[Path] = (), prefix: str = "") -> list[Line]:
    """Of the files in the project's root and in `folders`, and of those that they import."""
    root = root.resolve()
    inside = [each for each in map(Path.resolve, folders) if each.is_relative_to(root)]
    files = [path.resolve() for each in (root, *inside) for path in instruction_files(each)]
    lines: list[Line] = []
    read = set()
    for path in files:
        if path in read or not path.is_relative_to(root):
            continue
        read.add(path)
        with suppress(OSError, ValueError):
            if path.is_file() and path.stat().st_size <= _LARGEST_FILE:
                text = decode_text(path.read_bytes())
                lines += _lines(f"{prefix}{path.relative_to(root)}", text)
                files += [(path.parent / name).resolve() for name in _imports(text)]
    return lines


def personal_lines(agents: Iterable[str] = _PERSONAL_FOLDERS) -> list[Line]:
    """Of the user's own files, which these agents load in every project."""
    folders = filter(None, map(_PERSONAL_FOLDERS.get, agents))
    return [line for it in folders for line in instruction_lines(Path.home() / it, (), f"~/{it}/")]


def blamed(mistake: Mistake, lines: Iterable[Line]) -> Instruction | None:
    """The line that shows most of the failing command, and not what worked instead."""
    fix = mistake.fix
    failing, working = _words(mistake.command), _words(fix.command or "") if fix else []

    def likeness(line: Line) -> int:
        if working and _says(line, working) and not _holds(failing, working):
            return 0
        return _followed(line, failing, working)

    best = max(lines, key=likeness, default=None)
    return best.place if best and likeness(best) else None


def _imports(text: str) -> list[str]:
    runs = text_runs(text) if "@" in text else ()  # most files need no parsing
    return [name for run, _ in runs if "@" in run for name in imported_names(without_code(run))]


def _followed(line: Line, failing: list[str], working: list[str]) -> int:
    """How many words of the failing command the line asks for."""
    shown = [len(each) for each in line.commands if each == failing[: len(each)]]
    if len(failing) in shown or (len(failing) > 1 and not line.commands and _says(line, failing)):
        return len(failing)
    # Its start alone counts only if the fix changed that start.
    if not working:
        return 0
    if parts := [size for size in shown if size > 1 and failing[:size] != working[:size]]:
        return max(parts)
    asks = 1 in shown or (not line.commands and _says(line, failing[:1]))
    return int(asks and failing[0] not in working and bool(_DIRECTS.search(line.prose)))


def _says(line: Line, words: list[str]) -> bool:
    return any(_holds(each, words) for each in [*line.commands, line.prose.split()])


def _holds(words: list[str], part: list[str]) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(words)} "


def _words(script: str) -> list[str]:
    return next((each.assignments + each.words for each in reversed(parse(script))), [])


def _lines(file: str, text: str) -> Iterator[Line]:
    fenced = forbidden = False
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.strip()[:_LINE_CHARACTERS]
        if _FENCE.match(line):
            fenced, forbidden = not fenced, False
        elif fenced and line.startswith("#"):
            forbidden = bool(_FORBIDS.search(line))
        elif line and not (forbidden or line.startswith(("#", "<!--"))):
            clauses = (
                [] if fenced else [_FORBIDS.split(each)[0] for each in _CLAUSE_END.split(line)]
            )
            scripts = [line.removeprefix("$ ")] if fenced else _SPAN.findall(" ".join(clauses))
            commands = [each.assignments + each.words for it in scripts for each in parse(it)]
            prose = " ".join(
                word.strip("`*_,:()\"'") for word in " ".join(clauses).removesuffix(".").split()
            )
            yield Line(Instruction(file, number, line), commands, prose)
