"""From answers to scores. No I/O."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from quire_protocol.methods.evaluation import RetrievalScores

_FUSION_CONSTANT = 60

# The shipped ranking passes if it has no violation, and at least these scores.
GATES = {
    "recall": 0.9,
    "mrr": 0.6,
    "context_precision": 0.18,
    "token_efficiency": 0.2,
    "citation": 0.18,
    "provenance": 0.18,
    "abstention": 0.8,
}
_VIOLATIONS = ("scope_violations", "lifecycle_violations", "access_violations")


class Judged(NamedTuple):
    """A hit or a block, with the verdict on it."""

    right: bool
    words: int = 0
    violations: frozenset[str] = frozenset()
    cited: bool = True
    """Whether its scope and status are given correctly."""
    sourced: bool = True


class Answer(NamedTuple):
    wanted: int
    """How many right hits there are to find."""
    hits: list[Judged]
    blocks: list[Judged]


def mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return round(sum(listed) / len(listed), 3) if listed else None


def fuse(*rankings: Sequence[str]) -> list[str]:
    """Reciprocal-rank fusion."""
    scores: dict[str, float] = {}
    for ranking in rankings:
        for rank, item in enumerate(ranking, 1):
            scores[item] = scores.get(item, 0) + 1 / (_FUSION_CONSTANT + rank)
    return sorted(scores, key=lambda item: -scores[item])


def recall(answer: Answer) -> float:
    return min(sum(hit.right for hit in answer.hits) / answer.wanted, 1)


def score(answers: Sequence[Answer], *, labelled: bool) -> RetrievalScores:
    """Without `labelled`, the scope, status and sources that hits should have are unknown."""
    answerable = [each for each in answers if each.wanted]
    blocks = [block for each in answers for block in each.blocks]
    words = sum(block.words for block in blocks)
    broken = Counter(
        kind
        for each in answers
        for kind in {kind for item in (*each.hits, *each.blocks) for kind in item.violations}
    )
    return RetrievalScores(
        recall=mean(map(recall, answerable)),
        mrr=mean(_reciprocal_rank(each.hits) for each in answerable),
        scope_violations=broken["scope"] if labelled else None,
        lifecycle_violations=broken["lifecycle"] if labelled else None,
        access_violations=broken["access"] if labelled else None,
        context_precision=mean(mean(b.right for b in each.blocks) or 0 for each in answerable),
        token_efficiency=round(sum(b.words for b in blocks if b.right) / words, 3)
        if words
        else None,
        citation=mean(b.right and b.cited for b in blocks) if labelled else None,
        provenance=mean(b.right and b.sourced for b in blocks) if labelled else None,
        abstention=mean(
            any(b.right for b in each.blocks) if each.wanted else not each.blocks
            for each in answers
        ),
        unanswerable_left_empty=mean(not each.blocks for each in answers if not each.wanted),
        answerable_left_empty=mean(not each.blocks for each in answerable),
    )


def failures(scores: Mapping[str, float | None]) -> list[str]:
    return [
        *(f"{name} is {scores[name]}, not 0" for name in _VIOLATIONS if scores[name]),
        *(
            f"{name} is {scores[name]}, below {least}"
            for name, least in GATES.items()
            if (scores[name] or 0) < least
        ),
    ]


def _reciprocal_rank(hits: list[Judged]) -> float:
    return next((1 / rank for rank, hit in enumerate(hits, 1) if hit.right), 0)
