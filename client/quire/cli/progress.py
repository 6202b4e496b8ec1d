"""Showing how much background work is left while a long call runs."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from quire.cli.calls import connect
from quire.cli.render import admin as render
from quire_protocol.errors import QuireError
from quire_protocol.methods import store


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
                left = render.describe_backlog(daemon.ask(store.BACKLOG))
                spinner.update(f"{doing}: {left}" if left else doing)

    with Console(stderr=True).status(doing) as spinner:
        threading.Thread(target=report, daemon=True).start()
        try:
            yield
        finally:
            done.set()
