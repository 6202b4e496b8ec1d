"""The files in which a project instructs its agents, and which their hosts load unasked."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

PATTERNS = (
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".claude/rules/*.md",
    ".claude/rules/*/*.md",
    ".kimi-code/AGENTS.md",
    ".cursorrules",
    ".cursor/rules/*.mdc",
    ".cursor/rules/*/*.mdc",
    ".github/copilot-instructions.md",
    ".github/instructions/*.instructions.md",
    ".windsurfrules",
    ".clinerules",
    ".clinerules/*.md",
)
"""Relative to the project's root, or to any folder in it."""


def is_instruction_file(path: str) -> bool:
    return any(map(PurePosixPath(path).match, PATTERNS))


def instruction_files(folder: Path) -> Iterator[Path]:
    """Those of one folder, not of its subfolders. A link that leads out of it is left out."""
    for pattern in PATTERNS:
        for path in sorted(folder.glob(pattern)):
            if path.is_file() and path.resolve().is_relative_to(folder.resolve()):
                yield path


def bare_words(prose: str) -> list[str]:
    """Without the punctuation around them, which is no part of a path."""
    return [word.strip("\"'(),;:!?").rstrip(".") for word in prose.split()]


def imported_names(prose: str) -> list[str]:
    """What follows each `@` that starts a word. Hosts see no import in code, so leave that out."""
    return [word[1:].partition("#")[0] for word in bare_words(prose) if word.startswith("@")]
