"""How a place in a file is written."""

from collections.abc import Sequence


def place(file: str, lines: Sequence[int] | None) -> str:
    if lines is None:
        return file
    return f"{file}:{lines[0]}" if lines[0] == lines[1] else f"{file}:{lines[0]}-{lines[1]}"
