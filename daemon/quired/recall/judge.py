"""Gathering the evidence on documents for one query, and ranking them by it."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time

import numpy as np

from quire_protocol.methods.recall import Mode
from quired.recall import ranking
from quired.recall.dates import periods
from quired.recall.keywords import Keywords
from quired.recall.meaning import Closeness, Meaning
from quired.recall.mirror import Ids, Scores
from quired.recall.ranking import Evidence
from quired.recall.scope import BEFORE, ITSELF, Scope


@dataclass
class Candidate:
    key: int
    score: float
    relevance: float
    reasons: list[str]
    cosine: float | None
    place: float | None
    """Where in its text the closest chunk is, from 0 to 1."""


class Judge:
    def __init__(
        self,
        query: str,
        mode: Mode,
        scope: Scope,
        keywords: Keywords,
        meaning: Meaning | None,
        earned: dict[str, Ids],
    ) -> None:
        self._mode = mode
        self._scope = scope
        self._keywords = keywords
        self._leaning = keywords.leaning()
        self._meaning = meaning
        self._periods = [
            [datetime.combine(day, time()).timestamp() / 60 for day in period]
            for period in periods(query, date.today())
        ]
        self.earned = earned
        """The documents that have earned each boost."""

    def evidence(self, documents: Ids, *, exact: bool) -> tuple[Evidence, Scores]:
        """Also where in each document its closest chunk is, if `exact`."""
        scope, around = self._scope, self._scope.around(documents)
        if not self._meaning:
            closeness, at = Closeness.unknown(1), np.zeros_like(around)
        elif exact:
            members, at = np.unique(around, return_inverse=True)
            closeness = self._meaning.measure(members, self._keywords.shares)
        else:
            # The estimates are of the documents and their prompts alone. Row 0 is no document.
            closeness = self._meaning.estimate(np.concatenate([[0], *around[BEFORE : ITSELF + 1]]))
            at = np.zeros_like(around)
            at[BEFORE : ITSELF + 1] = np.arange(1, 2 * len(documents) + 1).reshape(2, -1)
        boosts = {name: np.isin(documents, each) for name, each in self.earned.items()}
        if self._periods:
            minutes = scope.documents["minute"][documents]
            during = [(start <= minutes) & (minutes < end) for start, end in self._periods]
            boosts["date"] = np.any(during, axis=0)
        if scope.nearest:
            boosts["current_scope"] = np.isin(scope.documents["shelf"][documents], scope.nearest)
        evidence = Evidence(
            matches=self._keywords.matches(around),
            cosines=closeness.cosines[at[ITSELF]],
            prompt_cosines=closeness.cosines[at[BEFORE]],
            echoes=closeness.echoes[:, at],
            speaker=scope.documents["role"][documents] * self._leaning,
            lengths=scope.documents["length"][documents],
            asking=scope.documents["asking"][documents] / 100,
            is_message=scope.documents["thread"][documents] > 0,
            boosts=boosts,
        )
        return evidence, closeness.places[at[ITSELF]]

    def best(self, documents: Ids, count: int) -> list[Candidate]:
        evidence, places = self.evidence(documents, exact=True)
        scores, relevance = ranking.scores(evidence, self._mode), ranking.relevance(evidence)
        keys = self._scope.documents["key"][documents]
        order = np.lexsort((keys, -scores))
        order = order[ranking.is_hit(evidence, self._mode)[order]]
        return [
            Candidate(
                key=int(keys[at]),
                score=float(scores[at]),
                relevance=float(relevance[at]),
                reasons=ranking.reasons(evidence, at, self._mode),
                cosine=_number(evidence.cosines[at]),
                place=_number(places[at]),
            )
            for at in np.searchsorted(documents, distinct(self._scope, documents[order], count))
        ]


def distinct(scope: Scope, documents: Ids, count: int) -> Ids:
    """The first `count`, leaving out each message that repeats an earlier one on its shelf."""
    facts = scope.documents
    texts = facts["digest"][documents] ^ facts["shelf"][documents]
    identities = np.where(facts["thread"][documents], texts, documents)
    return documents[np.sort(np.unique(identities, return_index=True)[1])[:count]]


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
