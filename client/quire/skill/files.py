"""The skill's files, in each variant."""

import hashlib
import re
from functools import cache
from pathlib import Path

from quire.changes import Change, read
from quire_protocol.errors import QuireError

NAME = "quire-memory"
FILES = ("SKILL.md", "references/operations.md", "references/sql.md")

_SEAL = re.compile(r"<!-- quire ([0-9a-f]{12}) -->\n\Z")


def skill_name(view: str | None) -> str:
    return f"quire-{view}-memory" if view else NAME


@cache
def skill_files(view: str | None, command: str | None = None) -> dict[str, str]:
    """The text of each file. With no `view`, the working folder decides which store is used."""
    from quire.skill.render import render  # slow to load, and `quire --help` loads this module

    return {file: _sealed(render(file, skill_name(view), view, command)) for file in FILES}


def _sealed(text: str) -> str:
    text = f"{text.rstrip()}\n\n"
    return f"{text}<!-- quire {_digest(text)} -->\n"


def is_unedited(text: str) -> bool:
    """Whether some release of Quire wrote exactly this, so that nothing is lost with it."""
    text = text.replace("\r\n", "\n")
    seal = _SEAL.search(text)
    return seal is not None and seal[1] == _digest(text[: seal.start()])


def install_skill(directory: Path, view: str, *, force: bool) -> list[Change]:
    folder = directory.expanduser().absolute() / skill_name(view)
    files = {folder / name: text for name, text in skill_files(view).items()}
    changes = [Change(path, read(path), text) for path, text in files.items()]
    for change in changes:
        if change.action == "updated" and not force:
            raise QuireError(
                "conflict", f"{change.path} has other content. Add --force to replace it."
            )
    for change in changes:
        change.apply()
    return changes


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
