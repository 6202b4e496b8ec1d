"""Where changed lines stand now, and how they differ from what was cited. No I/O."""

import difflib
import re
from collections import Counter, defaultdict

from quired.receipts.fingerprint import Lines

_MOST_LINES = 200
_WIDEST_LINE = 400
_HUNK = re.compile(r"@@ -(\d+)(\S*) \+(\d+)(\S*) @@")


def relocate(old: list[str], file: list[str], lines: Lines) -> Lines | None:
    """The run of `file` that `old`, once at `lines`, has most likely become."""
    old, file = [each.strip() for each in old], [each.strip() for each in file]
    start = _likeliest_start(old, file, lines[0] - 1)
    if start is None:
        return clipped(lines, len(file))
    # Lines may have been added or removed within the run, so match it against a wider one.
    offset = max(start - len(old), 0)
    around = [line or "\n" for line in file[offset : start + 3 * len(old)]]  # blanks never match
    matcher = difflib.SequenceMatcher(None, old, around, autojunk=len(old) > _MOST_LINES)
    if blocks := matcher.get_matching_blocks()[:-1]:
        first = offset + blocks[0].b - blocks[0].a
        last = offset + blocks[-1].b + len(old) - blocks[-1].a
        return clipped((max(first, 0) + 1, last), len(file))
    return clipped((max(start, 0) + 1, start + len(old)), len(file))


def clipped(lines: Lines, count: int) -> Lines | None:
    return (lines[0], min(lines[1], count)) if lines[0] <= count else None


def unified(
    old: list[str], new: list[str], names: tuple[str, str], starts: tuple[int, int] = (1, 1)
) -> list[str]:
    """A unified diff, whose line numbers count from `starts`. Empty if only indentation differs."""
    if [each.strip() for each in old] == [each.strip() for each in new]:
        return []
    diff = list(difflib.unified_diff(old, new, f"a/{names[0]}", f"b/{names[1]}", lineterm=""))
    for number, line in enumerate(diff):
        if hunk := _HUNK.fullmatch(line):
            before, after = int(hunk[1]) + starts[0] - 1, int(hunk[3]) + starts[1] - 1
            diff[number] = f"@@ -{before}{hunk[2]} +{after}{hunk[4]} @@"
    return diff


def abridged(lines: list[str]) -> str:
    kept = [
        each if len(each) <= _WIDEST_LINE else f"{each[:_WIDEST_LINE]}…"
        for each in lines[:_MOST_LINES]
    ]
    if len(lines) > _MOST_LINES:
        kept.append(f"… {len(lines) - _MOST_LINES:,} more lines")
    return "\n".join(kept)


def _likeliest_start(old: list[str], file: list[str], former: int) -> int | None:
    places = defaultdict(list)
    for number, line in enumerate(file):
        places[line].append(number)
    # A line votes by how telling it is: long, and rare. Braces and blank lines say nothing.
    telling = [(number, line) for number, line in enumerate(old) if len(line) > 3]
    votes: Counter[int] = Counter()
    for number, line in telling:
        for at in places.get(line, ()):
            votes[at - number] += 1000 * len(line) // len(places[line])
    if not votes and telling:
        number, line = max(telling, key=lambda each: len(each[1]))
        short = [each for each in places if len(each) <= _WIDEST_LINE]
        for similar in difflib.get_close_matches(line[:_WIDEST_LINE], short, 1):
            votes.update(at - number for at in places[similar])
    return max(votes, key=lambda start: (votes[start], -abs(start - former)), default=None)
