"""How much a write-ahead log may hold before it is copied into its database.

Nothing is served during that copy. An import writes the same pages again and again, so one large
copy is less work than many small ones. It is allowed only while nobody is searching.
"""

import time
from collections.abc import Callable

FEW_PAGES = 1000
MANY_PAGES = 16_000
ATTENTION_SECONDS = 60


class Checkpoints:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._short_until = float("-inf")

    def keep_short(self) -> None:
        """Somebody is searching, and is likely to do so again."""
        self._short_until = self._clock() + ATTENTION_SECONDS

    @property
    def pages(self) -> int:
        return FEW_PAGES if self._clock() < self._short_until else MANY_PAGES
