"""Which documents hold each term of a query.

FTS5's own `bm25()` takes four times as long as reading the postings, weighs a term by the whole
index rather than by what is in view, and knows nothing of a message's neighbours. So FTS5
tokenises and stores, `compactor.py` saves the long lists as arrays, and `bm25.py` does the sums.
"""

from typing import Any, NamedTuple

import apsw
import numpy as np

from quired.db.database import Database, as_json
from quired.db.fts import fts_phrase
from quired.index.column_cache import Ids
from quired.index.words import STOP_WORDS

_TOKENIZER = ("porter", ["unicode61", "remove_diacritics", "2"])  # as in index.1.sql
_SHORTEST_PREFIX = 4
_TASKS = {"linter": "lint", "formatt": "format", "checker": "check"}
"""People name the tool and scripts name the task, and the stemmer keeps the two apart."""


class Posting(NamedTuple):
    documents: Ids
    """In ascending order."""
    counts: Ids

    @classmethod
    def from_bytes(cls, documents: bytes, counts: bytes) -> "Posting":
        return cls(np.frombuffer(documents, "<i4"), np.frombuffer(counts, np.uint8))


class Lookup(NamedTuple):
    words: dict[str, Posting]
    phrases: list[Posting]


class Postings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def read(self, words: list[str], phrases: list[str], budget: int) -> Lookup:
        """The postings of `phrases` and `words`, less the commonest words beyond `budget`."""

        def read(connection: apsw.Connection) -> Lookup:
            found = _of_words(connection, words, budget)
            if len(found) == 1:
                [(word, posting)] = found.items()
                if not len(posting.documents) and len(word) >= _SHORTEST_PREFIX:
                    found = {word: _matching(connection, f"{fts_phrase(word)}*")}
            return Lookup(found, [_matching(connection, fts_phrase(each)) for each in phrases])

        return self._db.run(read)


def stems(connection: apsw.Connection, words: list[str]) -> dict[str, str]:
    """Each term that FTS5 makes of `words`, with the text that it made it from."""
    text = " ".join(words).encode()
    tokenize = connection.fts5_tokenizer(*_TOKENIZER)
    tokens: Any = tokenize(text, apsw.FTS5_TOKENIZE_QUERY, None, include_colocated=False)
    return {stem: text[start:end].decode() for start, end, stem in tokens}


def instances(connection: apsw.Connection, term: str) -> Posting:
    """From FTS5 itself, which takes about 0.1 s for a million."""
    return _counted(connection.execute(_INSTANCES, (term,)).get)


def _of_words(connection: apsw.Connection, words: list[str], budget: int) -> dict[str, Posting]:
    terms = stems(connection, words)
    rows: list[Any] = connection.execute(_SIZES, (as_json(list(terms)),)).fetchall()
    packed = dict(rows)
    found: dict[str, Posting] = {}
    for term, word in sorted(terms.items(), key=lambda pair: packed.get(pair[0], 0)):
        if term in _TASKS:
            found[word] = _matching(connection, f"{fts_phrase(word)} OR {_TASKS[term]}")
        elif term in packed:
            budget -= packed[term]
            if budget >= 0 or not found:
                found[word] = _unpacked(connection, term, word)
        elif word in STOP_WORDS:
            found[word] = _matching(connection, fts_phrase(word))
        else:
            found[word] = instances(connection, term)
    return found


def _unpacked(connection: apsw.Connection, term: str, word: str) -> Posting:
    documents, counts, until, has_tail = connection.execute(_PACKED, (term,)).get
    packed = Posting.from_bytes(documents, counts)
    if not has_tail:
        return packed
    # Ids only grow, so what is packed lacks only a tail.
    tail = _matching(connection, fts_phrase(word), until)
    return Posting(*map(np.concatenate, zip(packed, tail, strict=True)))


def _matching(connection: apsw.Connection, expression: str, start: int = 0) -> Posting:
    """Quicker than `instances`, but every count is 1. For a common word that hardly matters."""
    return _counted(connection.execute(_MATCHES, (expression, start)).get)


def _counted(joined: str | None) -> Posting:
    documents = np.fromstring(joined or "", "<i4", sep=",")
    is_edge = np.ones(len(documents) + 1, np.bool_)
    np.not_equal(documents[1:], documents[:-1], out=is_edge[1:-1])
    edges = np.flatnonzero(is_edge)
    return Posting(documents[edges[:-1]], np.minimum(edges[1:] - edges[:-1], 255).astype(np.uint8))


_SIZES = "SELECT term, length(counts) FROM postings WHERE term IN (SELECT value FROM json_each(?))"
_PACKED = """
    SELECT documents, counts, until, until <= (SELECT coalesce(max(id), 0) FROM documents)
    FROM postings WHERE term = ?
"""
_INSTANCES = "SELECT group_concat(doc) FROM term_instances WHERE term = ?"
_MATCHES = "SELECT group_concat(rowid) FROM texts_fts WHERE texts_fts MATCH ? AND rowid >= ?"
