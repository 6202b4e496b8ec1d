"""The two evaluations: on the bundled corpus, and on a user's own questions."""

from collections import defaultdict
from functools import cache, partial

from msgspec.structs import asdict

from quire_protocol.errors import QuireError
from quire_protocol.methods.evaluation import (
    EvaluateParams,
    EvaluateQuestionsParams,
    Evaluation,
    Question,
    RankingName,
    RetrievalReport,
)
from quire_protocol.methods.recall import Origin
from quire_protocol.text import short_id
from quired.core.home import Home
from quired.db.database import Database
from quired.evaluation import advisory, corpus, metrics
from quired.evaluation.fixture import CorpusFixture
from quired.evaluation.metrics import Answer, Judged
from quired.evaluation.runner import QueryRunner
from quired.index.model import Models

Answered = tuple[str, dict[RankingName, Answer]]

_IN_USE = """
    SELECT EXISTS (SELECT 1 FROM record_versions) OR EXISTS (SELECT 1 FROM sessions)
        OR EXISTS (SELECT 1 FROM projects)
"""


def on_corpus(
    params: EvaluateParams, home: Home, db: Database, models: Models, runner: QueryRunner
) -> Evaluation:
    if db.value(_IN_USE) or any(home.global_store.rglob("*.md")):
        raise QuireError("invalid_state", "This needs an empty home. `quire evaluate` makes one.")
    model = models.fetch()
    fixture = CorpusFixture(runner, home.path / "corpus")
    by_category: defaultdict[str, list[Answered]] = defaultdict(list)
    for scope, content in fixture.scopes.items():
        for category, queries in content.queries.items():
            by_category[category] += [(q.ask, fixture.ask(scope, q, params)) for q in queries]

    answered = [each for category in by_category.values() for each in category]
    report = _report(answered, params, model.version, labelled=True)
    failures = metrics.failures(asdict(report.rankings["shipped"]))
    judgments = corpus.judgments()
    return Evaluation(
        **asdict(report),
        passed=not failures,
        failures=failures,
        records=len(fixture.entries),
        recall_by_category={
            category: metrics.score([by["shipped"] for _, by in each], labelled=True).recall
            for category, each in by_category.items()
        },
        relations=advisory.relations(fixture, judgments.relations),
        usefulness=advisory.usefulness(fixture, judgments.needs),
        capture=advisory.capture(fixture, judgments.captures),
    )


def on_questions(
    params: EvaluateQuestionsParams, models: Models, runner: QueryRunner
) -> RetrievalReport:
    model = models.get()
    context = {"cwd": params.cwd, "view": params.view, "caller": params.caller}

    @cache
    def text_of(item: str) -> str:
        return str(runner.call("show", context | {"id": item}).text)

    def judge(question: Question, origin: Origin) -> Judged:
        cited = any(each in (origin.id, short_id(origin.id)) for each in question.evidence)
        return Judged(cited or any(phrase in text_of(origin.id) for phrase in question.phrases))

    answered = []
    for question in params.questions:
        reach = {"project": question.project, "all_projects": not question.project}
        request = context | reach | {"query": question.query}
        wanted = len(set(question.evidence)) or bool(question.phrases)
        answered.append(
            (question.query, runner.ask(request, wanted, partial(judge, question), params))
        )
    return _report(answered, params, model.version, labelled=False)


def _report(
    answered: list[Answered], size: EvaluateParams, model: str, *, labelled: bool
) -> RetrievalReport:
    return RetrievalReport(
        questions=len(answered),
        limit=size.limit,
        budget=size.budget,
        model=model,
        rankings={
            name: metrics.score([by[name] for _, by in answered], labelled=labelled)
            for name in answered[0][1]
        },
        missed=[
            query
            for query, by in answered
            if by["shipped"].wanted and not metrics.recall(by["shipped"])
        ],
    )
