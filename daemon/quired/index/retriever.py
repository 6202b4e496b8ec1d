"""From a scope of any size to its best few documents.

A pool is drawn by keyword and by sign bits, and ranked on what is in memory. The best of it, the
shortlist, is ranked again with the vectors and texts in the database.
"""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from quire_protocol.methods.recall import Mode
from quired.db.database import Database
from quired.index.bm25 import Bm25, Vocabulary
from quired.index.budget import SearchBudget, budget_for
from quired.index.column_cache import ColumnCache, Ids
from quired.index.exact_matches import ExactMatches
from quired.index.layers import is_from_repository
from quired.index.model import TextVectors
from quired.index.postings import Postings
from quired.index.query import Query
from quired.index.ranking import Candidate, Reranker
from quired.index.scope import SearchScope, Selections
from quired.index.vector_search import VectorSearch
from quired.index.vectors import Vectors
from quired.index.words import compounds

_SCOPES_KEPT = 4
_HELPERS = 8


class Embedded(NamedTuple):
    model_version: str
    text_vectors: TextVectors


class Retrieval(NamedTuple):
    query: Query
    mode: Mode
    embed: Callable[[], Embedded | None]
    aftermath: Mapping[int, float]
    """By key, what `Layer.aftermath` found for the errors in the query."""


class Ranked(NamedTuple):
    candidates: list[Candidate]
    """The best first."""
    vocabularies: Mapping[bool, Vocabulary]
    """By `is_from_repository`, for each side that has candidates."""
    compared_vectors: bool


@dataclass
class Retriever:
    _db: Database
    _column_cache: ColumnCache
    _postings: Postings
    _vectors: Vectors
    _exact_matches: ExactMatches

    def __post_init__(self) -> None:
        self._scopes: dict[bytes, SearchScope] = {}
        self._scopes_state: tuple[int | None, int] = (None, 0)
        self._scoping = threading.Lock()
        self._helpers = ThreadPoolExecutor(_HELPERS, "words")

    def warm_up(self) -> None:
        """Start to load the columns, so that the first search can load the model meanwhile."""

        def load() -> None:
            with self._column_cache.current():
                pass

        if self._column_cache.epoch is None:
            self._helpers.submit(load)

    def rank(self, retrieval: Retrieval, selections: Selections, limit: int) -> Ranked:
        """The best `limit` candidates, and as many runners-up."""
        with self._column_cache.current():
            # Embedding and scanning take longest, so they start at once, on this thread. They let
            # go of Python's lock, and a helper matches the words meanwhile.
            planning = self._helpers.submit(copy_context().run, self._plan, selections, limit)
            matching = self._helpers.submit(
                copy_context().run, lambda: self._match(retrieval, *planning.result())
            )
            try:
                embedded = retrieval.embed()
                scope, budget = planning.result()
                vector_search, by_meaning = self._scan(scope, budget.by_meaning, embedded)
            finally:
                # Even after an error: it too needs the column cache to stay as it is.
                reranker, by_words, bm25 = matching.result()
            leaders = np.concatenate([by_words[: budget.leaders], by_meaning[: budget.leaders]])
            drawn = [by_words, by_meaning, scope.around(leaders).ravel(), *reranker.earned.values()]
            pool = scope.members(np.concatenate(drawn))
            mode = retrieval.mode if vector_search else "lexical"
            shortlist = reranker.shortlist(pool, mode, vector_search, budget)
            best = reranker.best(shortlist, mode, vector_search, 2 * limit)
            sides = {is_from_repository(each.key) for each in best}
            vocabularies = {side: bm25.vocabulary(of_repository=side) for side in sides}
            return Ranked(best, vocabularies, vector_search is not None)

    def _plan(self, selections: Selections, limit: int) -> tuple[SearchScope, SearchBudget]:
        scope = self._scope(selections)
        return scope, budget_for(scope.size, limit)

    def _match(
        self, retrieval: Retrieval, scope: SearchScope, budget: SearchBudget
    ) -> tuple[Reranker, Ids, Bm25]:
        """A reranker for the query, the documents that BM25 draws, and their scorer."""
        query = retrieval.query
        phrases = [*compounds(query.subject), *query.dates.phrases]
        lookup = self._postings.read(query.terms, phrases, budget.postings)
        bm25 = Bm25(scope, lookup)
        reranker = Reranker(query, scope, bm25, self._exact_matches, retrieval.aftermath)
        by_words = bm25.best(budget.by_words)
        reranker.find_quotations(by_words, budget)
        if query.dates.periods:  # in a long history, other times would fill the pool
            then = scope.is_during(query.dates.periods)
            by_words = np.concatenate([by_words, bm25.best(budget.by_words, among=then)])
        return reranker, by_words, bm25

    def _scan(
        self, scope: SearchScope, count: int, embedded: Embedded | None
    ) -> tuple[VectorSearch | None, Ids]:
        if embedded is None or self._column_cache.model not in (None, embedded.model_version):
            return None, np.zeros(0, np.int64)
        vector_search = VectorSearch(self._vectors, scope, embedded.text_vectors)
        return vector_search, vector_search.nearest(count)

    def _scope(self, selections: Selections) -> SearchScope:
        name = msgspec.json.encode(selections)
        with self._scoping:
            if self._scopes_state != (state := (self._column_cache.epoch, self._column_cache.seq)):
                self._scopes, self._scopes_state = {}, state
            scope = self._scopes.pop(name, None) or SearchScope(
                self._db, self._column_cache, selections
            )
            self._scopes = dict([*self._scopes.items(), (name, scope)][-_SCOPES_KEPT:])
            return scope
