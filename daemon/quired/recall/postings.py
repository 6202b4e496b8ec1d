"""Reading from FTS5 which documents hold each term of a query.

FTS5's own `bm25()` takes four times as long as reading the postings, weighs a term by the whole
index rather than by what is in view, and knows nothing of a message's neighbours. So FTS5
tokenises and stores, and `keywords.py` does the sums.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import apsw
import numpy as np

from quired.db.database import Database
from quired.recall.mirror import Ids, Mirror

_TOKENIZER = ("porter", ["unicode61", "remove_diacritics", "2"])  # as in index.1.sql
_SHORTEST_PREFIX = 4
_COMMON = 1000
"""The postings of a term that is in this many documents are kept in memory."""
_MOST_KEPT = 6_000_000
_LONGEST_TAIL = 5000
_SMALL_INDEX = 30_000
"""Below this size, all terms are read in one turn on the database's thread."""


class Posting(NamedTuple):
    documents: Ids
    """In ascending order."""
    counts: Ids
    is_word: bool = True
    """Otherwise it is a phrase of words that have postings of their own."""


class _Kept(NamedTuple):
    posting: Posting
    end: int
    """The first document that had not been indexed yet."""


class Postings:
    """For use under the mirror's lock."""

    def __init__(self, db: Database, mirror: Mirror) -> None:
        self._db = db
        self._mirror = mirror
        self._kept: dict[str, _Kept] = {}
        self._epoch: int | None = None
        self._total = lru_cache(20_000)(self._count_instances)

    def read(self, words: list[str], phrases: list[str], budget: int) -> list[Posting]:
        """The postings of `phrases`, and of the rarest `words` up to `budget` instances."""
        if self._epoch != self._mirror.epoch:
            self._epoch, self._kept = self._mirror.epoch, {}
        if self._mirror.end < _SMALL_INDEX:
            return self._db.run(lambda _: self._read(words, phrases, budget))
        return self._read(words, phrases, budget)

    def _read(self, words: list[str], phrases: list[str], budget: int) -> list[Posting]:
        stems = self._db.run(lambda connection: _stems(connection, words))
        # Counting takes time too, and few words are in more than one document in ten.
        if self._mirror.end * len(stems) > 10 * budget:
            stems = {stem: stems[stem] for stem in self._affordable(list(stems), budget)}
        found = [self._of_word(stem, word) for stem, word in stems.items()]
        if len(found) == 1 and not len(found[0].documents) and len(words[0]) >= _SHORTEST_PREFIX:
            found = [self._matching(f'"{words[0]}"*')]
        return found + [self._matching(f'"{each}"')._replace(is_word=False) for each in phrases]

    def _of_word(self, stem: str, word: str) -> Posting:
        kept = self._kept.pop(stem, None)
        if kept is None or self._mirror.end - kept.end > _LONGEST_TAIL:
            instances, end = self._db.rows(_INSTANCES, (stem,))[0]
            kept = _Kept(_counted(instances), end)
        if len(kept.posting.documents) >= _COMMON:
            self._kept[stem] = kept
            while sum(len(each.posting.documents) for each in self._kept.values()) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
        if kept.end >= self._mirror.end:
            return kept.posting
        # Ids only grow, so what is kept lacks only a tail. FTS5 can give that, though without
        # the counts, which for so common a word hardly matter.
        tail = self._matching(f'"{word}"', kept.end)
        return Posting(
            np.concatenate([kept.posting.documents, tail.documents]),
            np.concatenate([kept.posting.counts, tail.counts]),
        )

    def _matching(self, expression: str, start: int = 0) -> Posting:
        return _counted(self._db.value(_MATCHES, (expression, start)))

    def _affordable(self, stems: list[str], budget: int) -> list[str]:
        totals = {stem: self._total(stem, self._mirror.end.bit_length()) for stem in stems}
        kept: list[str] = []
        for stem in sorted(stems, key=totals.__getitem__):
            budget -= totals[stem]
            if budget >= 0 or not any(totals[each] for each in kept):
                kept.append(stem)
        return kept

    def _count_instances(self, stem: str, _era: int) -> int:
        """This only plans a search, so it is remembered until the index has doubled."""
        return int(self._db.value("SELECT cnt FROM term_totals WHERE term = ?", (stem,)) or 0)


def _stems(connection: apsw.Connection, words: list[str]) -> dict[str, str]:
    """Each term that FTS5 makes of `words`, with the text that it made it from."""
    text = " ".join(words).encode()
    tokenize = connection.fts5_tokenizer(*_TOKENIZER)
    tokens: Any = tokenize(text, apsw.FTS5_TOKENIZE_QUERY, None, include_colocated=False)
    return {stem: text[start:end].decode() for start, end, stem in tokens}


def _counted(joined: str | None) -> Posting:
    instances = np.fromstring(joined or "", np.int32, sep=",")
    is_edge = np.ones(len(instances) + 1, np.bool_)
    np.not_equal(instances[1:], instances[:-1], out=is_edge[1:-1])
    edges = np.flatnonzero(is_edge)
    return Posting(instances[edges[:-1]], np.minimum(edges[1:] - edges[:-1], 255).astype(np.uint8))


_INSTANCES = """
    SELECT group_concat(doc), (SELECT coalesce(max(id), 0) + 1 FROM documents)
    FROM term_instances WHERE term = ?
"""
_MATCHES = "SELECT group_concat(rowid) FROM texts_fts WHERE texts_fts MATCH ? AND rowid >= ?"
