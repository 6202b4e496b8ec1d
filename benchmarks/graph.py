"""The graph's selective reads against an empty round trip, at one size and at ten times that.

Every entity has ten observations, two truths and two relations. Each read returns as much at both
sizes, so its time should not grow.
"""

import argparse
import itertools
import json
import random
import string
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.timing import in_turns, print_table, scratch_user
from quire.connection import Connection
from tests.harness import User

GROUP = 10
"""How many entities share a `batch` truth and a rare word."""


def rare_word(group: int) -> str:
    return "".join(random.Random(group).choices(string.ascii_lowercase, k=9))


def fill(user: User, size: int) -> None:
    dice = random.Random(0)
    words = ["".join(dice.choices(string.ascii_lowercase, k=6)) for _ in range(5000)]
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    entities, relations = [], []
    for number in range(size):
        name, group = f"entity-{number}", number // GROUP
        lines = [" ".join(dice.choices(words, cum_weights=zipf, k=10)) for _ in range(10)]
        lines[0] += f" {rare_word(group)}"
        truths = {"status": dice.choice(["READY", "DONE"]), "batch": str(group)}
        entities.append(
            {"name": name, "entityType": "task", "observations": lines, "truths": truths}
        )
        for other in (number + 1) % size, dice.randrange(size):
            relations.append({"from": name, "to": f"entity-{other}", "relationType": "uses"})
    path = user.folder / "graph.json"
    path.write_text(json.dumps({"entities": entities, "relations": relations}))
    with user.connect(timeout=3600) as daemon:
        daemon.call("v1.graph.import", path=str(path))
        daemon.call("v1.store.sync")


def reads(daemon: Connection, size: int) -> dict[str, Callable[[], object]]:
    """Each read asks about another part of the graph every time, and checks its answer."""
    dice = random.Random(1)
    groups = [dice.randrange(size // GROUP) for _ in range(1000)]

    def read(method: str, expected: int, params: Callable[[int], dict[str, Any]]) -> Any:
        turns = itertools.cycle([params(group) for group in groups])

        def work() -> None:
            assert len(daemon.call(f"v1.graph.{method}", **next(turns))["entities"]) == expected

        return work

    return {
        "empty round trip": partial(daemon.call, "v1.daemon.status"),
        "show, 1 entity": read("show", 1, lambda g: {"names": [f"entity-{g * GROUP}"]}),
        "--where, 10 entities": read("search", GROUP, lambda g: {"where": [["batch", str(g)]]}),
        "keyword, 10 entities": read("search", GROUP, lambda g: {"query": rare_word(g)}),
        "--where, the first 100": read("search", 100, lambda _: {"where": [["status", "DONE"]]}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="entities in the smaller graph")
    sizes = (size := parser.parse_args().size), size * 10
    with scratch_user(model=False) as small, scratch_user(model=False) as large:
        for user, size in zip((small, large), sizes, strict=True):
            user.repository()
            fill(user, size)
        with small.connect() as first, large.connect() as second:
            works = reads(first, sizes[0]), reads(second, sizes[1])
            timings = in_turns(*works[0].values(), *works[1].values(), rounds=300)
    medians = [each.p50 for each in timings]
    smaller, larger = medians[: len(works[0])], medians[len(works[0]) :]
    print_table(
        [
            "median",
            *(f"{size:,}: {what}" for size in sizes for what in ("ms", "× empty")),
            "growth",
        ],
        [
            (name, one, one / smaller[0], other, other / larger[0], other / one)
            for name, one, other in zip(works[0], smaller, larger, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
