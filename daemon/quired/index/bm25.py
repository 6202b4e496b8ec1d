"""BM25 within a scope, of a document and of a message with its neighbours. No I/O."""

import math
from typing import NamedTuple

import numpy as np

from quired.index.column_cache import Ids, Mask, Scores
from quired.index.layers import is_from_repository
from quired.index.postings import Lookup, Posting
from quired.index.scope import SearchScope

_K1 = 1.2
_B = 0.5
_UNSEEN = 20
"""Imagined documents without any of the terms, so that weights make sense in a tiny store."""
_SAMPLE_STEP = 16
_RARE = 200
"""A word in more documents than this is known, whichever they are."""


class Matches(NamedTuple):
    """How the terms of the query occur in some documents. The first axis is the term."""

    gains: Scores
    """BM25, as shares of a full match."""
    shares: Scores
    """The share of the query that each word makes up, by its weight, where it occurs."""


class Vocabulary(NamedTuple):
    """What some documents know of the query."""

    documents: int
    unknown: dict[str, float]
    """The words that none of them holds, each with its share of the query."""


class _Term(NamedTuple):
    documents: Ids
    gains: Scores
    weight: float


class Bm25:
    def __init__(self, scope: SearchScope, lookup: Lookup) -> None:
        self._scope = scope
        self._terms = [self._term(each) for each in (*lookup.words.values(), *lookup.phrases)]
        words = dict(zip(lookup.words, self._terms, strict=False))
        asked = sum(term.weight for term in words.values())
        self.shares = {word: term.weight / asked for word, term in words.items()}
        """How much of the query each word makes up. Rare words weigh more."""
        self._words = words

    def vocabulary(self, *, of_repository: bool) -> Vocabulary:
        """Of the repository's documents, or of all the others."""
        scope, unknown = self._scope, {}
        for word, term in self._words.items():
            if len(term.documents) <= _RARE:
                sides = is_from_repository(scope.documents["key"][term.documents])
                if not (sides == of_repository).any():
                    unknown[word] = self.shares[word]
        size = scope.repository_size if of_repository else scope.size - scope.repository_size
        return Vocabulary(size, unknown)

    def best(self, count: int, among: Mask | None = None) -> Ids:
        """The documents with the highest BM25, the best first."""
        scores = np.zeros(self._scope.documents.size, np.float32)
        for term in self._terms:
            np.add.at(scores, term.documents, term.gains)
        if among is not None:
            scores *= among
        matching = np.flatnonzero(scores >= max(cutoff(scores, count), 1e-9))
        return matching[highest(scores[matching], count)]

    def matches(self, documents: Ids) -> Matches:
        gains = np.zeros((len(self._terms), *documents.shape), np.float32)
        gain_of = np.zeros(self._scope.documents.size, np.float32)
        for row, term in zip(gains, self._terms, strict=True):
            gain_of[term.documents] = term.gains
            gain_of.take(documents, out=row)
            gain_of[term.documents] = 0
        # Against the best match rather than a full one, a poor one would look perfect.
        full = sum(term.weight for term in self._terms if len(term.documents)) or 1
        shares = np.array([*self.shares.values()], np.float32)
        return Matches(gains / full, ((gains[: len(shares)] > 0).T * shares).T)

    def speaker_bias(self) -> float:
        """From -1 to 1: how much more the user than the assistant uses the query's words."""
        users, assistants = self._scope.turns
        total = 0.0
        for term in self._terms:
            step = len(term.documents) // 2000 + 1
            by_user, by_assistant = self._scope.speakers(term.documents[::step])
            total += step * (by_user / (users + _UNSEEN) - by_assistant / (assistants + _UNSEEN))
        return max(-1.0, min(total, 1.0))

    def _term(self, posting: Posting) -> _Term:
        scope = self._scope
        # The postings may be newer than the column cache.
        known = np.searchsorted(posting.documents, np.int32(scope.documents.size))
        documents, counts = posting.documents[:known].astype(np.intp), posting.counts[:known]
        if not (seen := scope.visible.take(documents)).all():
            places = np.flatnonzero(seen)
            documents, counts = documents.take(places), counts.take(places)
        weight = math.log((scope.size + _UNSEEN + 1) / (len(documents) + 0.5))
        lengths = scope.documents["length"].take(documents).astype(np.float32)
        damping = _K1 * (1 - _B) + _K1 * _B / scope.mean_length * lengths
        return _Term(documents, weight * (_K1 + 1) * (counts / (counts + damping)), weight)


def highest(scores: Scores, count: int) -> Ids:
    """The places of the `count` highest scores, the highest first."""
    if len(scores) <= count:
        return np.argsort(-scores, kind="stable")
    places = np.argpartition(scores, -count)[-count:]
    return places[np.argsort(-scores[places], kind="stable")]


def cutoff(scores: Scores | Ids, count: int) -> float:
    """What about twice `count` of `scores` reach. Sorting a million is slow, so it samples."""
    sample, place = scores[::_SAMPLE_STEP], 2 * count // _SAMPLE_STEP + 8
    return np.partition(sample, -place)[-place].item() if place < len(sample) else 0
