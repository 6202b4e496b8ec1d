"""What gives cited lines their meaning besides their text: how they nest, and what is around them.

This is part of the stored `text2` and `files2` formats. No I/O.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from hashlib import sha256
from os.path import splitext

FLAT = "0"
"""The nesting of lines whose indentation has no meaning."""
NO_MARKS = "0" * 16
SAME_ABOVE = 0b0100
"""A degree of `agreement`."""

# In any other file indentation may have a meaning, so there it counts.
_FREE_FORM = frozenset(
    """
    .c .h .cc .cpp .cxx .hh .hpp .m .mm .cs .java .kt .kts .groovy .gradle .swift .dart .go .rs .zig
    .js .jsx .mjs .cjs .ts .tsx .mts .cts .php .rb .pl .lua .ex .exs .erl .clj .lisp .el .r .jl
    .sh .bash .zsh .ps1 .sql .css .scss .less .html .xml .svg .json .jsonc .toml .proto .tf .graphql
    """.split()  # noqa: SIM905
)
_TELLING = re.compile(rb"[A-Za-z0-9\x80-\xff]")


def nests(path: str) -> bool:
    return splitext(path)[1].lower() not in _FREE_FORM


def nesting(file: list[bytes], start: int, end: int) -> str:
    """A hash of how many blocks each line of `file[start:end]` is in, however wide an indent is."""
    quoted = _toggles_quote(b"\n".join(file[:start]))
    levels, widths = [], _open_blocks(file, start, quoted)
    for line in file[start:end]:
        if (indent := _indent(line)) is not None:
            width = len(indent.expandtabs())
            levels.append(bisect_left(widths, width))
            if not quoted:  # the lines of a long string open and close no block
                widths[levels[-1] :] = [width]
        quoted ^= _toggles_quote(line)
    return sha256(repr(levels).encode()).hexdigest()[:8]


def marker(bare: list[bytes]) -> Callable[[int, int], str]:
    """For `bare[start:end]`, short hashes of the three lines and the one line on either side."""
    telling = [number for number, line in enumerate(bare) if _TELLING.search(line)]

    def marks(start: int, end: int) -> str:
        first, last = bisect_left(telling, start), bisect_left(telling, end)
        above, below = telling[max(first - 3, 0) : first], telling[last : last + 3]
        return "".join(
            sha256(b"\n".join(bare[number] for number in side)).hexdigest()[:4]
            for side in (above, above[-1:], below, below[:1])
        )

    return marks


def agreement(one: str, other: str) -> int:
    """A bit for each mark that is the same. What leads up to lines says most about them."""
    return sum((one[at : at + 4] == other[at : at + 4]) << (3 - at // 4) for at in (0, 4, 8, 12))


def _open_blocks(file: list[bytes], start: int, quoted: bool) -> list[int]:
    """The indents of the lines that lead down to line `start`, which may be in a long string."""
    widths: list[int] = []
    within, counted = b"\n", start
    for number in range(start - 1, -1, -1):
        line = file[number]
        if not line or line.startswith(within) or (indent := _indent(line)) is None:
            continue
        quoted ^= _toggles_quote(b"\n".join(file[number:counted]))
        counted, width = number, len(indent.expandtabs())
        if not quoted and (not widths or width < widths[0]):
            widths.insert(0, width)
            if not (within := indent):
                break
    return widths


def _indent(line: bytes) -> bytes | None:
    """None for a blank line or a comment, whose indent means nothing."""
    bare = line.lstrip()
    return line[: len(line) - len(bare)] if bare and not bare.startswith(b"#") else None


def _toggles_quote(text: bytes) -> bool:
    return (text.count(b'"""') + text.count(b"'''")) % 2 == 1
