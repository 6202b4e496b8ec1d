"""The ranking: a weighted sum of signals, with the reasons for it. No I/O.

`python -m benchmarks.quality --ablation` shows what each signal is worth.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from quire_protocol.methods.recall import Mode, ReceiptState
from quired.recall.keywords import Matches, highest
from quired.recall.mirror import Ids, Mask, Scores
from quired.recall.vectors import Stored, cosines, unit

WEIGHTS = {
    "meaning": 1.0,  # the cosine of the query and the closest chunk
    "keywords": 0.6,  # BM25, with a share of the neighbouring messages' words
    "prompt": 0.3,  # the cosine of the message before: an answer seldom repeats its question
    "session": 0.3,  # BM25 of the whole conversation
    "substance": 0.1,  # the logarithm of the length: "Sounds good" answers nothing
    "speaker": 0.1,  # said by whoever, user or assistant, uses the query's words more
    "asking": -0.1,  # the share of a message that is questions, which resemble any query
}
BOOSTS = {
    "exact_title": 1.0,
    "exact_alias": 0.9,
    "exact_filename": 0.9,
    "exact_string": 1.0,  # a query with symbols or capitals, letter for letter
    "phrase": 0.4,  # the whole query, in any letter case
    "date": 0.4,  # written when the query says
    "current_scope": 0.03,  # enough to break a tie
}
FEEDBACK = 0.4
"""For being like the leaders, in what sets those apart from the field."""
STALE_PENALTY = 0.15
STALE: tuple[ReceiptState, ...] = ("stale", "missing", "invalid_source", "corrupted")

_FULL_LENGTH = 50
_LEADERS, _FIELD = 3, 40
_NOISE = 0.1
"""Below this cosine, a document that shares no word with the query is not a hit at all."""


@dataclass
class Evidence:
    """What is known about some documents: each array has one entry for each."""

    matches: Matches
    cosines: Scores
    """NaN where there is no vector."""
    prompt_cosines: Scores
    vectors: Stored
    """Without dimensions, unless they have been read."""
    lengths: Scores
    asking: Scores
    is_message: Mask
    boosts: Mapping[str, Mask]


def scores(evidence: Evidence, mode: Mode) -> Scores:
    if mode == "semantic":
        return np.nan_to_num(evidence.cosines, nan=-1)
    meaning = _meaning(evidence)
    # Somebody chose to keep a record or an entity, however short it is.
    lengths = np.where(evidence.is_message, evidence.lengths.clip(1, _FULL_LENGTH), _FULL_LENGTH)
    signals = {
        "meaning": meaning,
        "keywords": evidence.matches.nearby,
        "prompt": np.where(np.isnan(evidence.prompt_cosines), meaning, evidence.prompt_cosines),
        "session": evidence.matches.thread,
        "substance": np.log(lengths / _FULL_LENGTH),
        "speaker": evidence.matches.speaker,
        "asking": evidence.asking,
    }
    total = np.zeros(len(meaning))
    for name, weight in WEIGHTS.items():
        total += weight * signals[name]
    for name, earned in evidence.boosts.items():
        total += BOOSTS[name] * earned
    if evidence.vectors.size:
        total += FEEDBACK * _feedback(evidence.vectors, highest(total, _FIELD))
    return total


def is_hit(evidence: Evidence, mode: Mode) -> Mask:
    """`search` is generous: a word in common, or a faint likeness, is enough."""
    alike = evidence.cosines >= _NOISE
    if mode == "semantic":
        return alike
    return alike | (evidence.matches.coverage > 0) | _is_named(evidence)


def relevance(evidence: Evidence) -> Scores:
    """How surely each document is about the query. Unlike a score, it compares across queries."""
    sure: Scores = _meaning(evidence) + 0.5 * evidence.matches.coverage + _is_named(evidence)
    return sure


def relevance_floor(documents: int, *, strict: bool) -> float:
    """What `context` asks of a block. Among more documents, more come close by chance."""
    return min(0.3 + 0.06 * math.log10(documents or 1), 0.55) + (0.15 if strict else 0)


def reasons(evidence: Evidence, at: int, mode: Mode) -> list[str]:
    found = []
    if mode != "semantic" and evidence.matches.nearby[at] > 0:
        found.append("lexical:term" if evidence.matches.coverage[at] else "lexical:neighbour")
    if not math.isnan(cosine := evidence.cosines[at]):
        found.append(f"vector:distance={1 - cosine:.2f}")
    if mode != "semantic":
        found += [f"boost:{name}" for name, earned in evidence.boosts.items() if earned[at]]
    return found


def _meaning(evidence: Evidence) -> Scores:
    """Where there is no vector yet, a guess from the words: what is new must not rank last."""
    guess = 0.15 + 0.4 * evidence.matches.coverage
    return np.where(np.isnan(evidence.cosines), guess, evidence.cosines)


def _feedback(vectors: Stored, field: Ids) -> Scores:
    members = unit(vectors[field])
    direction = members[:_LEADERS].mean(axis=0) - members.mean(axis=0)
    # In a small field the leaders would only be voting for themselves.
    if len(field) < _FIELD or not direction.any():
        return np.zeros(len(vectors))
    return cosines(vectors, direction) * float(np.linalg.norm(direction))


def _is_named(evidence: Evidence) -> Mask:
    named = np.zeros(len(evidence.cosines), np.bool_)
    for name, earned in evidence.boosts.items():
        if name.startswith("exact_"):
            named |= earned
    return named
