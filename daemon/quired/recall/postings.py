"""Reading from FTS5 which documents hold each term of a query.

FTS5's own `bm25()` takes four times as long as reading the postings, weighs a term by the whole
index rather than by what is in view, and knows nothing of a message's neighbours. So FTS5
tokenises and stores, and `keywords.py` does the sums.
"""

from functools import lru_cache, partial
from typing import Any, NamedTuple

import apsw
import numpy as np

from quired.db.database import Database
from quired.recall.mirror import Ids

_TOKENIZER = ("porter", ["unicode61", "remove_diacritics", "2"])  # as in index.1.sql
_SHORTEST_PREFIX = 4


class Posting(NamedTuple):
    documents: Ids
    """In ascending order."""
    counts: Ids
    is_word: bool
    """Otherwise it is a phrase of words that have postings of their own."""


class Postings:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._total = lru_cache(20_000)(self._count_instances)

    def read(self, words: list[str], phrases: list[str], size: int, budget: int) -> list[Posting]:
        """The postings of the rarest terms, up to `budget` instances in an index of `size`."""
        found = self._db.run(partial(self._read, words, phrases, size, budget))
        return [_posting(instances, is_word) for instances, is_word in found]

    def _read(
        self,
        words: list[str],
        phrases: list[str],
        size: int,
        budget: int,
        connection: apsw.Connection,
    ) -> list[tuple[str | None, bool]]:
        stems = _stems(connection, " ".join(words))
        if size * len(stems) > budget:
            stems = self._affordable(stems, size, budget)
        found = [(connection.execute(_INSTANCES, (stem,)).get, True) for stem in stems]
        if len(found) == 1 and not found[0][0] and len(words[0]) >= _SHORTEST_PREFIX:
            found = [(connection.execute(_MATCHES, (f'"{words[0]}"*',)).get, True)]
        return found + [(connection.execute(_MATCHES, (f'"{p}"',)).get, False) for p in phrases]

    def _affordable(self, stems: list[str], size: int, budget: int) -> list[str]:
        totals = {stem: self._total(stem, size.bit_length()) for stem in stems}
        kept: list[str] = []
        for stem in sorted(stems, key=totals.__getitem__):
            budget -= totals[stem]
            if budget >= 0 or not any(totals[each] for each in kept):
                kept.append(stem)
        return kept

    def _count_instances(self, stem: str, _era: int) -> int:
        """This only plans a search, so it is remembered until the index has doubled."""
        return int(self._db.value("SELECT cnt FROM term_totals WHERE term = ?", (stem,)) or 0)


def _stems(connection: apsw.Connection, text: str) -> list[str]:
    tokens: Any = connection.fts5_tokenizer(*_TOKENIZER)(
        text.encode(),
        apsw.FTS5_TOKENIZE_QUERY,
        None,
        include_offsets=False,
        include_colocated=False,
    )
    return list(dict.fromkeys(tokens))


def _posting(joined: str | None, is_word: bool) -> Posting:
    instances = np.fromstring(joined or "", np.int64, sep=",")
    is_edge = np.ones(len(instances) + 1, np.bool_)
    np.not_equal(instances[1:], instances[:-1], out=is_edge[1:-1])
    edges = np.flatnonzero(is_edge)
    return Posting(instances[edges[:-1]], edges[1:] - edges[:-1], is_word)


_INSTANCES = "SELECT group_concat(doc) FROM term_instances WHERE term = ?"
_MATCHES = "SELECT group_concat(rowid) FROM texts_fts WHERE texts_fts MATCH ?"
