"""From a scope of any size to its best few documents.

A pool is drawn by keyword and by sign bits, and ranked on what is in memory. The best of it, the
shortlist, is ranked again with the vectors and texts in the database.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import msgspec
import numpy as np

from quire_protocol.methods.recall import Mode
from quired.db.database import Database
from quired.recall import ranking
from quired.recall.judge import Candidate, Judge, distinct
from quired.recall.keywords import Keywords, highest
from quired.recall.literals import Literals
from quired.recall.meaning import Meaning
from quired.recall.mirror import Ids, Mirror
from quired.recall.model import Reading
from quired.recall.postings import Postings
from quired.recall.scope import Scope, Selections
from quired.recall.vectors import Vectors
from quired.recall.words import compounds

_SCOPES_KEPT = 2


class Embedded(NamedTuple):
    model_version: str
    reading: Reading


class Query(NamedTuple):
    text: str
    terms: list[str]
    mode: Mode
    embedded: Future[Embedded | None]


class Effort(NamedTuple):
    """The shortcuts. `python -m benchmarks.scale` compares their results with taking none."""

    postings: int
    pool: int
    shortlist: int


def effort(documents: int, limit: int) -> Effort:
    root = int(documents**0.5)
    return Effort(1_000_000, 100 + 2 * root + 4 * limit, 40 + root // 16 + 2 * limit)


class Ranked(NamedTuple):
    candidates: list[Candidate]
    """The best first."""
    scope_size: int
    compared_vectors: bool


class Candidates:
    def __init__(
        self, db: Database, mirror: Mirror, postings: Postings, vectors: Vectors, literals: Literals
    ) -> None:
        self._db = db
        self._mirror = mirror
        self._postings = postings
        self._vectors = vectors
        self._literals = literals
        self._scanner = ThreadPoolExecutor(1, "scan")
        self._scopes: dict[bytes, Scope] = {}

    def rank(self, query: Query, selections: Selections, limit: int) -> Ranked:
        """The best `limit` candidates, and as many runners-up."""
        with self._mirror.lock:
            scope = self._scope(selections)
            plan = effort(scope.size, limit)
            # The scan and SQLite both let go of Python's lock, so they run side by side.
            scan = self._scanner.submit(self._scan, query, scope, plan.pool)
            try:
                terms = query.terms, compounds(query.text)
                keywords = Keywords(scope, self._postings.read(*terms, plan.postings))
                by_words = keywords.best(plan.pool)
                named = self._literals.named(query.text)
            finally:
                meaning, by_meaning = scan.result()
            mode = query.mode if meaning else "lexical"
            judge = Judge(query.text, mode, scope, keywords, meaning, named)
            leaders = np.concatenate([by_words[: plan.pool // 8], by_meaning[: plan.pool // 8]])
            drawn = [by_words, by_meaning, scope.around(leaders).ravel(), *named.values()]
            pool = np.unique(np.concatenate(drawn))
            pool = pool[pool < scope.documents.size]
            pool = pool[scope.visible[pool]]

            rough = judge.evidence(pool, exact=False)[0]
            rough_scores = ranking.scores(rough, mode)
            whole = np.flatnonzero((rough.coverage > 0.999) | (not query.terms))
            likeliest = pool[whole[highest(rough_scores[whole], plan.shortlist)]]
            quoting = self._literals.quoting(query.text, likeliest)
            judge.earned |= quoting
            leading = distinct(scope, pool[highest(rough_scores, len(pool))], plan.shortlist)
            shortlist = np.unique(np.concatenate([leading, *quoting.values()]))
            return Ranked(judge.best(shortlist, 2 * limit), scope.size, meaning is not None)

    def _scan(self, query: Query, scope: Scope, count: int) -> tuple[Meaning | None, Ids]:
        embedded = query.embedded.result()
        if embedded is None or self._mirror.model not in (None, embedded.model_version):
            return None, np.zeros(0, np.int64)
        meaning = Meaning(self._vectors, scope, embedded.reading)
        return meaning, meaning.nearest(count)

    def _scope(self, selections: Selections) -> Scope:
        before = self._mirror.epoch, self._mirror.seq
        self._mirror.refresh()
        if before != (self._mirror.epoch, self._mirror.seq):
            self._scopes.clear()
        name = msgspec.json.encode(selections)
        scope = self._scopes.pop(name, None) or Scope(self._db, self._mirror, selections)
        self._scopes = dict([*self._scopes.items(), (name, scope)][-_SCOPES_KEPT:])
        return scope
