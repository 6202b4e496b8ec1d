"""The ranking, from top to bottom.

1. `retriever.py` draws a pool of documents for the subject that `query.py` finds, by BM25 and by
   binary codes.
2. `Reranker.shortlist` scores the pool on what is in memory, and keeps the best.
3. `Reranker.best` scores those again, with their stored vectors.
4. `search.py` subtracts `STALE_PENALTY`, and `relevance.py` says which hits are weak.

Both passes use `score`: the sum of the signals in `WEIGHTS` and of the `BOOSTS`, less `CROWDING`.
`python -m benchmarks.quality --ablation` shows what each signal is worth.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np

from quire_protocol.methods.recall import Mode, ReceiptState
from quired.index.bm25 import Bm25, Matches, highest
from quired.index.budget import SearchBudget
from quired.index.column_cache import Ids, Mask, Scores
from quired.index.exact_matches import ExactMatches
from quired.index.layers import is_from_repository
from quired.index.narration import NARRATION
from quired.index.query import Query
from quired.index.scope import BEFORE, ITSELF, SearchScope
from quired.index.vector_search import Similarities, VectorSearch
from quired.index.words import asks_how

WEIGHTS = {
    "maxsim": 1.7,  # for each word of the query, the cosine of the closest word
    "meaning": 0.5,  # the cosine of the query and the closest chunk
    "keywords": 0.4,  # BM25
    "prompt": 0.15,  # the cosine of what it replies to: an answer seldom repeats its question
    "substance": 0.08,  # the logarithm of the length: "Sounds good" answers nothing
    "speaker": 0.15,  # said by the side that the query names, or that uses its words more
    "asking": -0.2,  # the share of a message that is questions, which resemble any query
    "narration": -0.3,  # the share of it that announces the agent's next step
    "command": 0.3,  # if the query asks how, the more the surer it works; otherwise against it
    "verbosity": -0.08,  # the logarithm of a command's length: the plain form is the one to copy
}
NEIGHBOURS = (0.7, 0.9, 1.0, 0.8, 0.7)
"""How much a word counts two messages before, one before, in the message, and after it."""
BOOSTS = {
    "exact_title": 1.0,
    "exact_alias": 0.9,
    "exact_filename": 0.9,
    "exact_string": 1.0,  # a query with symbols or capitals, letter for letter
    "phrase": 0.4,  # the whole query, in any letter case
    "after_error": 1.5,  # said or run just after a pasted error was seen; less as it gets later
    "date": 0.6,  # written when the query says
    "current_scope": 0.03,  # enough to break a tie
}
CROWDING = (0, 0.1, 0.2, 0.3)
"""What the repository's best hit loses, its second, and so on: it must not bury the past."""
STALE_PENALTY = 0.15
STALE: tuple[ReceiptState, ...] = ("stale", "missing", "invalid_source", "corrupted")

_FULL_LENGTH = 50
_GRACE = timedelta(7)
_NEARBY_DAYS = 2 / 3
"""What happened on a day is often spoken of within `_GRACE`, which earns this much of the boost."""
_ABOUT = 0.55
"""The relevance that no document reaches by chance, however many there are."""
_ALIKE = 0.3
"""Below this cosine, a command has the query's words in passing, as in a path or an address."""
_SAME_WORD = 0.6
"""The MaxSim of a word with itself. One that is there counts so, whatever its context."""
_NOISE = 0.1
"""Below this cosine, a document that shares no word with the query is not a hit at all."""


@dataclass
class Features:
    """What is known about some documents: the last axis of each array has one entry for each.

    `matches` and `maxsim` have two more: the word of the query, then the place in `NEIGHBOURS`.
    """

    matches: Matches
    cosines: Scores
    """NaN where there is no vector."""
    prompt_cosines: Scores
    maxsim: Scores
    speaker: Scores
    lengths: Scores
    asking: Scores
    narration: Scores
    command: Scores
    is_command: Mask
    is_message: Mask
    is_from_repository: Mask
    boosts: Mapping[str, Mask | Scores]

    @cached_property
    def coverage(self) -> Scores:
        """The weighted share of the query's words that the document itself holds."""
        covered: Scores = self.matches.shares[:, ITSELF].sum(axis=0)
        return covered


@dataclass
class Candidate:
    key: int
    score: float
    relevance: float
    reasons: list[str]
    cosine: float | None
    place: float | None
    """Where in its text the best chunk is, from 0 to 1."""
    coverage: float
    is_narration: bool
    earlier: list[int]
    """The keys of the two messages before it that are the other speaker's, the nearer first."""
    runs: tuple[int, int] | None
    """How often a command ran, and how often it failed."""


class Reranker:
    def __init__(
        self,
        query: Query,
        scope: SearchScope,
        bm25: Bm25,
        exact_matches: ExactMatches,
        aftermath: Mapping[int, float],
    ) -> None:
        self._query = query
        self._scope = scope
        self._bm25 = bm25
        self._speaker_bias = query.speaker or bm25.speaker_bias()
        self._exact_matches = exact_matches
        self.earned = exact_matches.named(query.text)
        """The documents that have earned each boost."""
        self._aftermath = scope.documents_of(aftermath)
        if self._aftermath:
            self.earned["after_error"] = np.array(list(self._aftermath))
        self._command_bias = 1 if asks_how(query.text) else 0 if self._aftermath else -1

    def find_quotations(self, documents: Ids, budget: SearchBudget) -> None:
        """Boost those of `documents`, the likeliest first, that hold the query word for word."""
        whole = documents[self._bm25.matches(documents).shares.sum(axis=0) > 0.999]
        if self._aftermath:  # the user's earlier paste of an error tells less than its answer
            whole = whole[self._scope.documents["role"][whole] <= 0]
        likeliest = whole[: budget.quoted_if_common]
        self.earned |= self._exact_matches.quoting(self._query.text, likeliest, budget.quoted)

    def shortlist(
        self, documents: Ids, mode: Mode, vector_search: VectorSearch | None, budget: SearchBudget
    ) -> Ids:
        """Those of `documents` that may be among the best, going by the signs in memory."""
        around = self._scope.around(documents)
        similarities = Similarities.unknown(around.shape)
        if vector_search:
            similarities.cosines[[BEFORE, ITSELF]] = vector_search.estimate(
                around[[BEFORE, ITSELF]]
            )
        features = self._features(around, similarities)
        scores = score(features, mode)
        may_hit = is_hit(features, mode) | (features.cosines >= 0)  # only estimates so far
        order = highest(scores, len(scores))
        best = self._distinct(documents, order[may_hit[order]])[: budget.most]
        lowest = scores[best[: budget.fewest]].min(initial=np.inf) - budget.margin
        shortlist: Ids = documents[best[scores[best] >= lowest]]
        return shortlist

    def best(
        self, documents: Ids, mode: Mode, vector_search: VectorSearch | None, count: int
    ) -> list[Candidate]:
        """The best `count` of `documents`, going by the vectors in the database too."""
        around, shares = self._scope.around(documents), self._bm25.shares
        similarities = (
            vector_search.measure(around, shares)
            if vector_search
            else Similarities.unknown(around.shape)
        )
        features = self._features(around, similarities)
        scores, keys = score(features, mode), self._scope.documents["key"][documents]
        order = np.lexsort((keys, -scores))
        order = order[is_hit(features, mode)[order]][:count]
        relevance = relevance_of(features)
        earlier = (self._scope.documents["key"][around] * self._by_other(around))[BEFORE::-1]
        return [
            Candidate(
                key=keys.item(at),
                score=scores.item(at),
                relevance=relevance.item(at),
                reasons=reasons,
                cosine=_number(features.cosines.item(at)),
                place=_number(similarities.places.item(ITSELF, at)),
                coverage=features.coverage.item(at),
                is_narration=features.narration.item(at) >= NARRATION,
                earlier=[key for key in earlier[:, at].tolist() if key],
                runs=self._runs(documents.item(at)),
            )
            for at, reasons in zip(order.tolist(), reasons_for(features, order, mode), strict=True)
        ]

    def _runs(self, document: int) -> tuple[int, int] | None:
        scope = self._scope
        at = scope.among_runs(document) if scope.documents["run"].item(document) else None
        return None if at is None else (scope.runs.counts.item(at), scope.runs.failures.item(at))

    def _features(self, around: Ids, similarities: Similarities) -> Features:
        scope, documents = self._scope, around[ITSELF]
        boosts: dict[str, Mask | Scores] = {
            name: np.isin(documents, each) for name, each in self.earned.items()
        }
        if self._aftermath:
            boosts["after_error"] = np.array(
                [self._aftermath.get(d, 0) for d in documents.tolist()]
            )
        if periods := self._query.dates.periods:
            about = [(start - timedelta(1), end + _GRACE) for start, end in periods]
            then, near = (scope.is_during(each, documents) for each in (periods, about))
            boosts["date"] = np.maximum(then, _NEARBY_DAYS * near)
        if scope.nearest:
            boosts["current_scope"] = scope.is_nearest(documents)
        is_reply = self._by_other(around)[BEFORE]
        is_command = scope.documents["run"][documents] > 0
        return Features(
            matches=self._bm25.matches(around),
            cosines=similarities.cosines[ITSELF],
            prompt_cosines=np.where(is_reply, similarities.cosines[BEFORE], np.nan),
            maxsim=similarities.maxsim,
            speaker=scope.documents["role"][documents] * self._speaker_bias,
            lengths=scope.documents["length"][documents],
            asking=scope.documents["asking"][documents] / 100,
            narration=scope.documents["narration"][documents] / 100,
            command=self._command_signal(documents, is_command),
            is_command=is_command,
            is_message=scope.documents["thread"][documents] > 0,
            is_from_repository=is_from_repository(scope.documents["key"][documents]),
            boosts=boosts,
        )

    def _by_other(self, around: Ids) -> Mask:
        """Which of the messages around each document are the other speaker's."""
        roles = self._scope.documents["role"][around]
        is_other: Mask = roles * roles[ITSELF] < 0
        return is_other

    def _command_signal(self, documents: Ids, is_command: Mask) -> Scores:
        runs, facts = self._scope.runs, self._scope.documents
        signal = is_command.astype(np.float32)
        if self._command_bias > 0 and len(commands := np.flatnonzero(signal)):
            at = np.searchsorted(runs.identities, facts["identity"][documents[commands]])
            worked, failed = runs.counts[at] - runs.failures[at], runs.failures[at]
            signal[commands] += np.log10(worked.clip(1, 100)) / 2
            # Tests and linters often fail, so only a command that mostly fails is held back.
            signal[commands] *= np.minimum((worked + 1) / (failed + 1), 1)
        return signal * self._command_bias

    def _distinct(self, documents: Ids, order: Ids) -> Ids:
        """`order`, leaving out each message that repeats an earlier one in its partition."""
        facts, ordered = self._scope.documents, documents[order]
        texts = facts["identity"][ordered] ^ facts["shelf"][ordered]
        identities = np.where(facts["thread"][ordered], texts, ordered)
        return order[np.sort(np.unique(identities, return_index=True)[1])]


def score(features: Features, mode: Mode) -> Scores:
    if mode == "semantic":
        return np.nan_to_num(features.cosines, nan=-1)
    meaning = _meaning(features)
    # Somebody chose to keep a record or an entity, however short it is.
    is_unchosen = features.is_message | features.is_from_repository
    lengths = np.where(is_unchosen, features.lengths.clip(1, _FULL_LENGTH), _FULL_LENGTH)
    signals = {
        "maxsim": _maxsim(features),
        "meaning": meaning,
        "keywords": _nearby(features.matches.gains),
        "prompt": np.where(np.isnan(features.prompt_cosines), meaning, features.prompt_cosines),
        "substance": np.log(lengths / _FULL_LENGTH),
        "speaker": features.speaker,
        "asking": features.asking,
        "narration": features.narration,
        "command": _command(features),
        "verbosity": np.log(features.lengths.clip(10, 200) / 10) * features.is_command,
    }
    total = np.zeros(len(meaning))
    for name, weight in WEIGHTS.items():
        total += weight * signals[name]
    for name, earned in features.boosts.items():
        total += BOOSTS[name] * earned
    if 0 < len(crowd := np.flatnonzero(features.is_from_repository)) < len(total):
        best_first = crowd[highest(total[crowd], len(crowd))]
        total[best_first] -= np.take(CROWDING, np.arange(len(crowd)), mode="clip")
    return total


def is_hit(features: Features, mode: Mode) -> Mask:
    """`search` is generous: a word in common, or a faint likeness, is enough."""
    alike = features.cosines >= _NOISE
    if mode == "semantic":
        return alike
    return alike | (features.coverage > 0) | _is_named(features)


def relevance_of(features: Features) -> Scores:
    """How surely each document is about the query. Unlike a score, it compares across queries."""
    held = features.coverage / 4
    # MaxSim tells words that are used together, and in the query's sense, from scattered ones.
    close = np.maximum(features.maxsim[:, ITSELF].sum(axis=0), _SAME_WORD * features.coverage)
    chance = 0.18 + 0.03 * np.log(features.lengths.clip(1, 100))  # what another subject reaches
    words = held + np.where(np.isnan(close), held, close - chance)
    sure: Scores = _meaning(features) + words + _is_named(features)
    return sure


def reasons_for(features: Features, places: Ids, mode: Mode) -> list[list[str]]:
    """For each of these places in `features`."""
    found = [
        [] if math.isnan(cosine) else [f"vector:distance={1 - cosine:.2f}"]
        for cosine in features.cosines[places].tolist()
    ]
    if mode == "semantic":
        return found
    holds = (features.coverage[places] > 0).tolist()
    for at in np.flatnonzero(features.matches.gains.sum(axis=(0, 1))[places]).tolist():
        found[at].insert(0, "lexical:term" if holds[at] else "lexical:neighbour")
    for name, earned in features.boosts.items():
        for at in np.flatnonzero(earned[places]).tolist():
            found[at].append(f"boost:{name}")
    return found


def _meaning(features: Features) -> Scores:
    """Where there is no vector yet, a guess from the words: what is new must not rank last."""
    guess = 0.15 + 0.4 * features.coverage
    return np.where(np.isnan(features.cosines), guess, features.cosines)


def _maxsim(features: Features) -> Scores:
    """Until the words' vectors are read, a guess from the cosine and the words in common."""
    measured: Scores = np.maximum(_nearby(features.maxsim), _SAME_WORD * features.coverage)
    if not (is_unread := np.isnan(features.maxsim[0, ITSELF])).any():
        return measured
    gains, shares = features.matches
    held = _nearby(shares)
    fitted = 0.21 + 0.26 * held + 0.14 * features.cosines  # by least squares, to measured values
    # With no cosine to tell them apart either, how often a document has the words must count.
    lexical = 0.2 + 0.2 * (held + gains[:, ITSELF].sum(axis=0))
    return np.where(is_unread, np.where(np.isnan(fitted), lexical, fitted), measured)


def _command(features: Features) -> Scores:
    """Asking how favours only a command that is about the query: "how do we decide" wants none."""
    if not (is_favoured := features.command > 0).any():
        return features.command
    about = np.minimum(relevance_of(features) / _ABOUT, _meaning(features) / _ALIKE).clip(0, 1)
    return np.where(is_favoured, (features.command + 1) * about - 1, features.command)


def _nearby(values: Scores) -> Scores:
    """The sum over the query's words, each taken from the message or neighbour that has it best."""
    shares = np.array(NEIGHBOURS, np.float32)[:, None]
    total: Scores = np.fmax.reduce(values * shares, axis=1).sum(axis=0)
    return total


def _is_named(features: Features) -> Mask:
    named = np.zeros(len(features.cosines), np.bool_)
    for name, earned in features.boosts.items():
        if name.startswith("exact_") or name == "after_error":
            named |= earned >= 0.5
    return named


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value
