"""Timing a measure and its floor in one run, and printing the two side by side."""

import contextlib
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tests.harness import User


class Timings(list[float]):
    """Durations, in milliseconds."""

    @property
    def p50(self) -> float:
        return statistics.median(self)

    @property
    def p95(self) -> float:
        return sorted(self)[min(int(len(self) * 0.95), len(self) - 1)]

    def __str__(self) -> str:
        return f"p50 {self.p50:.1f} ms, p95 {self.p95:.1f} ms"


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def in_turns(
    *works: Callable[[], object], rounds: int = 30, warm_up: int = 2, in_a_row: int = 1
) -> list[Timings]:
    """Time each of `works`, taking turns so that the machine's noise falls on all alike.

    Work that is done several times `in_a_row` finds the processor's caches as it left them.
    """
    timings = [Timings() for _ in works]
    for turn in range(warm_up + rounds):
        for work, timing in zip(works, timings, strict=True):
            taken = [milliseconds(work) for _ in range(in_a_row)]
            if turn >= warm_up:
                timing.extend(taken)
    return timings


def process(user: User, *command: str, input: str = "") -> Callable[[], object]:
    """Work that runs a whole process as `user`, with its output piped."""
    return lambda: subprocess.run(
        command, input=input.encode(), env=user.env, cwd=user.cwd, capture_output=True, check=True
    )


def report(name: str, measure: Timings, floor_name: str, floor: Timings) -> None:
    print(f"{name}: {measure}")
    print(f"    {floor_name}: {floor}")
    print(f"    ratio of medians: {measure.p50 / floor.p50:.2f}", flush=True)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a Markdown table."""
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


@contextlib.contextmanager
def scratch_user(kept: Path | None = None, *, model: bool = True) -> Iterator[User]:
    """A user in a temporary folder, or in `kept` so that the next run can skip its set-up."""
    with tempfile.TemporaryDirectory() as temporary:
        user = User(kept or temporary, model=model)
        user.folder.mkdir(parents=True, exist_ok=True)
        try:
            yield user
        finally:
            user.stop()
