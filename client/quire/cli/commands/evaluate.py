"""`quire evaluate`."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer
import webencodings

from quire.cli import output
from quire.cli.calls import call
from quire.cli.progress import showing_backlog
from quire.cli.render import evaluation as render
from quire.connection import Connection
from quire.throwaway import throwaway_environment
from quire_protocol.errors import QuireError
from quire_protocol.methods import evaluation, store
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
            call(store.SYNC, wait=True)
            report = call(evaluation.QUESTIONS, questions=asked, limit=limit, budget=budget)
        output.present(report, render.retrieval)
        return

    with (
        throwaway_environment() as environment,
        Connection(caller="human", environment=environment) as daemon,
    ):
        report = daemon.ask(evaluation.CORPUS, limit=limit, budget=budget)
    output.present(report, render.evaluation)
    if not report.passed:
        raise typer.Exit(1)


def _read_questions(path: Path) -> list[Question]:
    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")
    except (OSError, UnicodeDecodeError) as error:
        raise QuireError("invalid_request", f"Cannot read {path}: {error}.") from None
    questions = []
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            questions += [msgspec.json.decode(line, type=Question)] if line.strip() else []
        except (msgspec.DecodeError, RecursionError) as error:
            message = f'{path}:{number}: {error}. Each line is {{"query": ..., "evidence": [...]}}.'
            raise QuireError("invalid_request", message) from None
    if not any(each.evidence or each.phrases for each in questions):
        raise QuireError("invalid_request", f"No question in {path} has `evidence` or `phrases`.")
    return questions
