"""BM25 within a scope: of a document, of a message with its neighbours, and of a thread. No I/O."""

import math
from typing import NamedTuple

import numpy as np

from quired.recall.mirror import Ids, Scores
from quired.recall.postings import Posting
from quired.recall.scope import Scope

_K1 = 1.2
_B = 0.5
_THREAD_B = 0.75
_UNSEEN = 20
"""Imagined documents without any of the terms, so that weights make sense in a tiny store."""
NEIGHBOURS = (0.5, 0.7, 1.0, 0.5, 0.4)
"""How much a term counts two messages before, one before, in the message, and after it."""


class Matches(NamedTuple):
    """How well each of some documents matches the words. Each is about 1 for a full match."""

    nearby: Scores
    """BM25, in which a message may borrow the terms that it lacks from its neighbours."""
    thread: Scores
    coverage: Scores
    """The weighted share of the query's words that the document itself holds."""
    speaker: Scores
    """From -1 to 1: how much more its speaker uses the words than the other one does."""


class _Term(NamedTuple):
    documents: Ids
    gains: Scores
    weight: float
    is_word: bool


class Keywords:
    def __init__(self, scope: Scope, postings: list[Posting]) -> None:
        self._scope = scope
        self._terms: list[_Term] = []
        self._scores = np.zeros(scope.documents.size, np.float32)
        self._threads = np.zeros(len(scope.thread_lengths))
        self._asked = self._leaning = 0.0
        for posting in postings:
            self._add(posting)
        # Scores are shares of a full match. Against the best match, a poor one would look perfect.
        self._full = sum(term.weight for term in self._terms) or 1

    def best(self, count: int) -> Ids:
        """The documents with the highest BM25, the best first."""
        matching = np.flatnonzero(self._scores > 0)
        return matching[highest(self._scores[matching], count)]

    def matches(self, around: Ids) -> Matches:
        """`around` is as `Scope.around` gives it."""
        shares = np.array(NEIGHBOURS, np.float32)[:, None]
        nearby, covered = np.zeros((2, around.shape[1]), np.float32)
        gain_of = np.zeros_like(self._scores)
        for term in self._terms:
            gain_of[term.documents] = term.gains
            gains = gain_of[around]
            gain_of[term.documents] = 0
            nearby += (gains * shares).max(axis=0)
            if term.is_word:
                covered += (gains[2] > 0) * np.float32(term.weight)
        threads = self._scope.documents["thread"][around[2]]
        own = self._scores[around[2]]
        # What stands alone, such as a record, is its own thread.
        thread = np.where(threads, self._threads[threads], own / (_K1 + 1))
        return Matches(
            nearby=nearby / self._full,
            thread=thread / self._full,
            coverage=covered / (self._asked or 1),
            speaker=self._scope.documents["role"][around[2]] * max(-1.0, min(self._leaning, 1.0)),
        )

    def _add(self, posting: Posting) -> None:
        scope = self._scope
        # The postings may be newer than the mirror.
        known = np.searchsorted(posting.documents, scope.documents.size)
        documents, counts = posting.documents[:known].astype(np.intp), posting.counts[:known]
        if not (seen := scope.visible[documents]).all():
            documents, counts = documents[seen], counts[seen]
        weight = math.log((scope.size + _UNSEEN + 1) / (len(documents) + 0.5))
        self._asked += weight * posting.is_word
        if not len(documents):
            return
        lengths = scope.documents["length"][documents].astype(np.float32) / scope.mean_length
        gains = weight * (_K1 + 1) * _saturated(counts, lengths, _B)
        self._scores[documents] += gains
        self._terms.append(_Term(documents, gains, weight, posting.is_word))
        if len(self._threads) > 1:
            totals = np.bincount(scope.documents["thread"][documents], counts, len(self._threads))
            self._threads += weight * _saturated(totals, scope.thread_lengths, _THREAD_B)
            (by_user, by_assistant), (users, assistants) = scope.speakers(documents), scope.turns
            self._leaning += by_user / (users + _UNSEEN) - by_assistant / (assistants + _UNSEEN)


def highest(scores: Scores, count: int) -> Ids:
    """The places of the `count` highest scores, the highest first."""
    if len(scores) <= count:
        return np.argsort(-scores, kind="stable")
    places = np.argpartition(scores, -count)[-count:]
    return places[np.argsort(-scores[places], kind="stable")]


def _saturated(counts: Ids | Scores, lengths: Scores, b: float) -> Scores:
    saturated: Scores = counts / (counts + (_K1 * (1 - b) + _K1 * b * lengths))
    return saturated
