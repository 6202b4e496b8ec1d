"""`quire evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from quire.cli import output
from quire.cli.calls import call
from quire.cli.progress import showing_backlog
from quire.connection import Connection
from quire.throwaway import throwaway_environment
from quire_protocol.errors import QuireError
from quire_protocol.methods.evaluation import Question

app = typer.Typer()


@app.command()
def evaluate(
    questions: Annotated[
        Path | None, typer.Option(help="JSON Lines of your own, asked of your own memory.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=100, help="The k of recall@k.")] = 5,
    budget: Annotated[int, typer.Option(min=1, help="Words of context for each question.")] = 120,
) -> None:
    """Measure recall on the bundled corpus, in a throwaway home. Exits 1 if it falls short."""
    if questions:
        asked = _read_questions(questions)
        with showing_backlog("Evaluating"):
            call("v1.store.sync", wait=True)
            report = call("v1.evaluate.questions", questions=asked, limit=limit, budget=budget)
        output.present(report, _print_retrieval)
        return

    with (
        throwaway_environment() as environment,
        Connection(caller="human", environment=environment) as daemon,
    ):
        report = daemon.call("v1.evaluate.corpus", limit=limit, budget=budget)
    output.present(report, _print_evaluation)
    if not report["passed"]:
        raise typer.Exit(1)


def _read_questions(path: Path) -> list[Any]:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except (OSError, UnicodeDecodeError) as error:
        raise QuireError("invalid_request", f"Cannot read {path}: {error}.") from None
    questions = []
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            questions += [msgspec.json.decode(line, type=Question)] if line.strip() else []
        except msgspec.DecodeError as error:
            message = f'{path}:{number}: {error}. Each line is {{"query": ..., "evidence": [...]}}.'
            raise QuireError("invalid_request", message) from None
    if not any(each.evidence or each.phrases for each in questions):
        raise QuireError("invalid_request", f"No question in {path} has `evidence` or `phrases`.")
    return list(msgspec.to_builtins(questions))


def _print_retrieval(report: dict[str, Any]) -> None:
    output.say("{questions} questions, top {limit}, {budget} words of context".format(**report))
    output.say((report["model"], "dim"), end="\n\n")
    rankings = report["rankings"]
    output.say(" " * 24, ("".join(f"{_words(name):>13}" for name in rankings), "bold"))
    for metric, shipped in rankings["shipped"].items():
        if shipped is not None:
            cells = "".join(f"{_figure(scores[metric]):>13}" for scores in rankings.values())
            output.say(f"{_words(metric):<24}{cells}")
    if report["missed"]:
        output.say((f"\nMissed ({len(report['missed'])})", "bold"))
        for query in report["missed"][:10]:
            output.say(f"  {output.one_line(query)}")


def _print_evaluation(report: dict[str, Any]) -> None:
    _print_retrieval(report)
    for heading, key in {
        "Recall by category": "recall_by_category",
        "Relation analyzer (advisory)": "relations",
        "Usefulness (advisory)": "usefulness",
        "Capture policy (advisory)": "capture",
    }.items():
        output.say((f"\n{heading}", "bold"))
        named = report[key].items()
        output.facts(
            {f"  {_words(name)}": _figure(value) for name, value in named if value is not None}
        )
    verdict = "Passed." if report["passed"] else f"Failed: {'; '.join(report['failures'])}."
    output.say("\n", (verdict, "green" if report["passed"] else "red"))


def _words(name: str) -> str:
    return name.replace("_", " ")


def _figure(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{number} {_words(name)}" for name, number in value.items())
    return f"{value:.2f}" if isinstance(value, float) else "-" if value is None else str(value)
