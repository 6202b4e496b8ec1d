"""Showing how much background work is left while a long call runs."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from quire.cli.calls import connect
from quire.cli.output import count
from quire_protocol.errors import QuireError


def describe_backlog(backlog: dict[str, Any]) -> str:
    parts = {
        "transcript_files": "{} to read",
        "unindexed": "{} to index",
        "unembedded": "{} to embed",
    }
    return ", ".join(
        text.format(count(backlog[key], "transcript" if key == "transcript_files" else "item"))
        for key, text in parts.items()
        if backlog[key]
    )


@contextmanager
def showing_backlog(doing: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return

    from rich.console import Console

    done = threading.Event()

    def report() -> None:
        with suppress(QuireError), connect() as daemon:
            while not done.wait(0.5):
                left = describe_backlog(daemon.call("v1.store.backlog"))
                spinner.update(f"{doing}: {left}" if left else doing)

    with Console(stderr=True).status(doing) as spinner:
        threading.Thread(target=report, daemon=True).start()
        try:
            yield
        finally:
            done.set()
