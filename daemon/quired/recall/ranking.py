"""The ranking: one score from every signal, with the reasons for it. No I/O."""

from collections.abc import Collection
from typing import NamedTuple

from quired.recall.candidates import Candidate

RELEVANCE_FLOOR = 0.25
"""Below this similarity, a document that shares no word with the query is noise."""


class Ranked(NamedTuple):
    candidate: Candidate
    score: float
    reasons: list[str]


def rank(query: str, candidates: list[Candidate], nearest: Collection[str]) -> list[Ranked]:
    best_keyword = max((each.keyword or 0 for each in candidates), default=0) or 1
    ranked = []
    for each in candidates:
        if each.keyword is None and (each.similarity or 0) < RELEVANCE_FLOOR:
            continue
        boosts = _boosts(" ".join(query.casefold().split()), each, nearest)
        score = 0.5 * (each.keyword or 0) / best_keyword + (each.similarity or 0)
        reasons = ["lexical:term"] if each.keyword is not None else []
        if each.similarity is not None:
            reasons.append(f"vector:distance={1 - each.similarity:.2f}")
        ranked.append(Ranked(each, score + sum(boosts.values()), [*reasons, *boosts]))
    return sorted(ranked, key=lambda each: (-each.score, each.candidate.document))


def _boosts(query: str, candidate: Candidate, nearest: Collection[str]) -> dict[str, float]:
    file_name, *aliases = candidate.labels.casefold().partition("\n\n")[0].split("\n")
    offered = {
        "boost:exact_title": (query == candidate.title.casefold(), 1.0),
        "boost:exact_alias": (query in aliases, 0.9),
        "boost:exact_filename": (query in (file_name, file_name.removesuffix(".md")), 0.9),
        "boost:phrase": (query in f"{candidate.title}\n{candidate.text}".casefold(), 0.5),
        "boost:current_scope": (candidate.shelf in nearest, 0.03),
    }
    return {reason: boost for reason, (earned, boost) in offered.items() if earned}
