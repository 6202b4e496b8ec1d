"""The background work: how fast it embeds, and how much an import slows a search."""

import argparse
import itertools
import time
from collections.abc import Callable, Iterator

from benchmarks.corpus import Writer
from benchmarks.inside import inside
from benchmarks.scale import real_model
from benchmarks.timing import Timings, milliseconds, scratch_user
from quire.connection import Connection
from quired.db.database import Database
from tests.harness import User

_TOOL_BYTES = 4000
_MESSAGES_PER_MEGABYTE = 260
_PAUSE = 0.1
_PACE = 0.4


def embedding_rate(user: User, messages: int) -> None:
    """The worker's rate, between two runs of fastembed alone on the same chunks and one thread."""
    model = real_model()
    Writer(seed=3).write_sessions(user.folder / ".claude", messages)
    user.env["QUIRE_MODEL_ENABLED"] = "false"
    user.call("store.sync")
    user.env["QUIRE_MODEL_ENABLED"] = "true"
    with inside(user) as quire:
        texts = quire.services.get(Database).column("SELECT text FROM texts")
    chunks = [chunk for text in texts for chunk in model.chunks("", text)]

    def bare(batch_size: int) -> float:
        return milliseconds(lambda: list(model._embedding.embed(chunks, batch_size=batch_size)))

    before = bare(1)
    with user.connect() as connection:
        connection.call("v1.model.status")  # returns once the model is loaded
        left, start = _unembedded(connection), time.perf_counter()
        while _unembedded(connection):
            time.sleep(_PAUSE)
        ours = left / (time.perf_counter() - start)
    print(f"background embedding: {ours:.0f} messages a second")
    singly = (before + bare(1)) / 2
    for name, taken in (("one at a time", singly), ("in batches of 32", bare(32))):
        rate = len(texts) / taken * 1000
        print(f"    fastembed, {name}: {rate:.0f}; ratio {ours / rate:.2f}", flush=True)


def search_during_import(user: User, megabytes: int) -> None:
    writer, waiting = Writer(seed=4), user.folder / "waiting"
    writer.write_sessions(waiting, megabytes * _MESSAGES_PER_MEGABYTE, tool_bytes=_TOOL_BYTES)
    size = sum(path.stat().st_size for path in waiting.rglob("*.jsonl"))
    questions = (writer.question() for _ in itertools.count())
    with user.connect() as connection:
        rounds = itertools.count()
        idle = _searches(connection, questions, lambda: next(rounds) < 50)
        for folder in (waiting / "projects").iterdir():
            folder.rename(user.folder / ".claude/projects" / f"{folder.name}-more")
        start = time.perf_counter()
        while not _is_importing(connection):
            time.sleep(0.01)
        busy = _searches(connection, questions, lambda: _is_importing(connection))
    print(
        f"search while importing {size / 1e6:.0f} MB ({time.perf_counter() - start:.0f} s): {busy}"
    )
    print(f"    idle: {idle}")
    print(f"    p95 over idle: {busy.p95 - idle.p95:.0f} ms")


def _searches(
    connection: Connection, questions: Iterator[str], go_on: Callable[[], bool]
) -> Timings:
    """At a steady pace. One that starts late, behind a slow one, is timed from when it was due."""
    timings, due = Timings(), time.perf_counter()
    while go_on():
        due += _PACE
        time.sleep(max(due - time.perf_counter(), 0))
        connection.call("v1.search", query=next(questions))
        timings.append((time.perf_counter() - due) * 1000)
    return timings


def _unembedded(connection: Connection) -> int:
    return connection.call("v1.store.backlog")["unembedded"]


def _is_importing(connection: Connection) -> bool:
    backlog = connection.call("v1.store.backlog")
    return bool(backlog["transcript_files"] or backlog["unindexed"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=2000, help="how many to embed")
    parser.add_argument("--megabytes", type=int, default=1000, help="how much to import")
    options = parser.parse_args()
    with scratch_user() as user:
        embedding_rate(user, options.messages)
        search_during_import(user, options.megabytes)


if __name__ == "__main__":
    main()
