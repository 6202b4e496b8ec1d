"""Measuring recall."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from quire_protocol.method import Method, Params

RankingName = Literal["keyword", "vector", "rank_fusion", "shipped"]


class Question(Struct, kw_only=True):
    """With neither `evidence` nor `phrases`, the right answer is that there is none."""

    query: str
    evidence: list[str] = []
    """The ids of the records, entities or messages that answer it."""
    phrases: list[str] = []
    """Or: a hit is right if its text contains one of these."""
    project: str | None = None
    """Whose sessions to search; by default, those of every project."""


class EvaluateParams(Params, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=100)] = 5
    """The k of recall@k."""
    budget: Annotated[int, Meta(ge=1, le=100_000)] = 120
    """The words of context that each question gets."""


class EvaluateQuestionsParams(EvaluateParams, kw_only=True):
    questions: Annotated[list[Question], Meta(min_length=1)]


class RetrievalScores(Struct, kw_only=True):
    """A score is null where the questions give nothing to measure it on."""

    recall: float | None
    mrr: float | None
    scope_violations: int | None
    lifecycle_violations: int | None
    access_violations: int | None
    context_precision: float | None
    token_efficiency: float | None
    citation: float | None
    provenance: float | None
    abstention: float | None
    unanswerable_left_empty: float | None
    answerable_left_empty: float | None


class RetrievalReport(Struct, kw_only=True):
    questions: int
    limit: int
    budget: int
    model: str
    rankings: dict[RankingName, RetrievalScores]
    missed: list[str]
    """The answerable questions for which the shipped ranking had no right hit."""


class RelationScores(Struct, kw_only=True):
    analyzer: str
    pairs: int
    candidate_recall: float | None
    accuracy: float | None
    false_contradictions: int
    abstentions: int


class UsefulnessScores(Struct, kw_only=True):
    without_feedback: dict[str, int]
    with_feedback: dict[str, int]
    reused_records: int
    proposal_outcomes: dict[str, int]


class CaptureScores(Struct, kw_only=True):
    cases: int
    accuracy: float | None
    correct_abstention: float | None
    proposal_precision: float | None
    missed: int
    review_outcomes: dict[str, int]


class Evaluation(RetrievalReport, kw_only=True):
    passed: bool
    failures: list[str]
    records: int
    recall_by_category: dict[str, float | None]
    relations: RelationScores
    usefulness: UsefulnessScores
    capture: CaptureScores


CORPUS = Method(
    "v1.evaluate.corpus",
    EvaluateParams,
    Evaluation,
    "Load the bundled corpus into an empty home, and measure recall on it.",
    writes=True,
)
QUESTIONS = Method(
    "v1.evaluate.questions",
    EvaluateQuestionsParams,
    RetrievalReport,
    "Measure recall on your own questions and memory.",
)
