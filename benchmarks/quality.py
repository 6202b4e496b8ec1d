"""How often search finds the right message: in LoCoMo, and in two sets of coding transcripts."""

import argparse
import csv
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

from benchmarks import history
from benchmarks.inside import inside
from benchmarks.timing import print_table, scratch_user
from quire_protocol.times import local_day
from quired.index import query, ranking
from tests.harness import SAMPLES, User

Call = Callable[..., Any]
Question = dict[str, Any]
Figures = dict[str, float]

DEVELOPMENT = ("talk-26", "talk-30", "talk-41")
"""The conversations on which the signals and weights were chosen. The rest are held out."""
QUOTED_WORDS = 4
OPENINGS = ("do you remember", "did we ever discuss", "remind me", "what did we say about")
ROOTS = {
    "CLAUDE_CONFIG_DIR": "claude",
    "CODEX_HOME": "codex",
    "PI_CODING_AGENT_DIR": "pi/agent",
    "KIMI_CODE_HOME": "kimi-code",
}


def load(user: User, folder: Path) -> list[Question]:
    """Index and embed a set's transcripts, and return its questions."""
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    if folder.name == "history":
        clones = history.install(user)
        for each in questions:
            each["cwd"] = str(clones[Path(each.pop("project")).name])
    else:
        user.env |= {name: str(folder / root) for name, root in ROOTS.items()}
    with user.connect(timeout=3600) as connection:
        connection.call("v1.store.sync", wait=True)
    return questions


def locomo(call: Call, questions: list[Question], **params: object) -> Figures:
    """Recall@10 by turn."""
    shares = defaultdict(list)
    for each in questions:
        hits = call("v1.search", query=each["query"], project=each["project"], **params)["hits"]
        assert all(hit["project"] == each["project"] for hit in hits), "a hit is out of scope"
        evidence = set(each["evidence"])
        part = "development" if each["project"] in DEVELOPMENT else "held out"
        shares[part].append(len(evidence & {hit["id"] for hit in hits}) / len(evidence))
    return {f"LoCoMo, {part}": mean(each) for part, each in shares.items()}


def further_questions(user: User) -> list[Question]:
    """Those of `questions.tsv`, which are about the same history.

    Their evidence is the answers' times of day in UTC, since some ids depend on the clones' paths.
    """
    with Path(__file__).with_name("questions.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", restval=""))
    return [
        row | {"cwd": str(history.clone(user, row["project"])), "evidence": row["evidence"].split()}
        for row in rows
    ]


def ask(call: Call, method: str, question: Question, **params: object) -> Any:
    return call(method, **{"cwd": question["cwd"]} if "cwd" in question else {}, **params)


def is_right(call: Call, question: Question, hit: dict[str, Any]) -> bool:
    """Whether the hit is listed, or its message or a call that it made holds a phrase."""
    if hit["layer"] != "sessions":
        return False
    if "evidence" in question:
        return hit["timestamp"][11:23] in question["evidence"]
    message = ask(call, "v1.show", question, id=hit["id"])["item"]
    given = (f"{c['command']}\n{c['description']}" for c in message["tool_calls"])
    text = "\n".join([message["text"] or "", *given])
    root = str(Path(question.get("cwd", "/projects/none")).parent)
    return any(each in text.replace(root, "/projects") for each in question["phrases"])


def rank_of_answer(call: Call, question: Question, **params: object) -> int | None:
    """That of the first right one of ten hits."""
    hits = ask(call, "v1.search", question, query=question["query"], **params)["hits"]
    return next((at for at, hit in enumerate(hits, 1) if is_right(call, question, hit)), None)


def coding(call: Call, questions: list[Question], **params: object) -> Figures:
    """For each kind of question, the share with a right hit in the top five; and the MRR."""
    ranks = defaultdict(list)
    for each in questions:
        if each["kind"] != "unanswerable":
            rank = rank_of_answer(call, each, **{"layers": ["sessions"]} | params) or float("inf")
            for kind in ("top five", each["kind"]):
                ranks[kind].append(rank)
    figures = {kind: mean(float(rank <= 5) for rank in each) for kind, each in ranks.items()}
    return figures | {"MRR": mean(1 / rank for rank in ranks["top five"])}


def derived(call: Call, questions: list[Question]) -> dict[str, list[Question]]:
    """More ways to ask for the same answers: by their own words, with their day, and wordily."""
    quoted, dated, opened = [], [], []
    for each in (it for it in questions if it["kind"] == "paraphrase" and "phrases" in it):
        words = " ".join(each["phrases"][0].split()[:QUOTED_WORDS])
        quoted.append(each | {"query": words, "phrases": [words]})
        opening = OPENINGS[len(opened) % len(OPENINGS)]
        opened.append(each | {"query": f"{opening} {each['query']}"})
        sql = "SELECT min(timestamp) AS time FROM messages WHERE instr(text, ?)"
        [row] = ask(call, "v1.sessions.sql", each, sql=sql, params=each["phrases"][:1])["rows"]
        if row["time"]:
            day = date.fromisoformat(local_day(row["time"]))
            dated.append(each | {"query": f"on {day.day} {day:%B}, {each['query']}"})
    return {"phrase and exact string": quoted, "date": dated, "reading the opening": opened}


def abstention(call: Call, questions: list[Question], **params: object) -> list[str]:
    """How often `context` has no block, without an answer and with one; and a right block."""
    silent, refused, answered = [], [], []
    for each in questions:
        blocks = ask(call, "v1.context", each, query=each["query"], **params)["blocks"]
        if each["kind"] == "unanswerable":
            silent.append(not blocks)
        else:
            refused.append(not blocks)
            answered.append(any(is_right(call, each, block) for block in blocks))
    return [f"{sum(each)} of {len(each)}" for each in (silent, refused, answered)]


def ablations() -> Iterator[tuple[str, AbstractContextManager[Any]]]:
    for name in ranking.WEIGHTS:
        yield name, patch.dict(ranking.WEIGHTS, {name: 0})
    yield "neighbours' words", patch.object(ranking, "NEIGHBOURS", (0, 0, 1, 0, 0))
    yield "after an error", patch.dict(ranking.BOOSTS, after_error=0)
    yield "date", patch.dict(ranking.BOOSTS, date=0)
    yield "phrase and exact string", patch.dict(ranking.BOOSTS, phrase=0, exact_string=0)
    yield "reading the opening", patch.object(query, "_OPENING", re.compile("(?!)"))


def report(user: User, name: str, questions: list[Question], *, ablation: bool) -> None:
    measure = locomo if name == "locomo" else coding
    rows, empty, variations = {}, [], {}
    with user.connect() as connection:
        for mode in ("hybrid", "lexical", "semantic"):
            rows[mode] = measure(connection.call, questions, mode=mode)
        if measure is coding:
            variations = derived(connection.call, questions)
            rows["all layers"] = measure(connection.call, questions, layers=[])
            asked: dict[str, dict[str, object]] = {
                "sessions": {"layers": ["sessions"]},
                "strict": {"layers": ["sessions"], "strict": True},
                "all layers": {},
            }
            empty = [[k, *abstention(connection.call, questions, **v)] for k, v in asked.items()]
    with inside(user) as quire:
        for signal, without in ablations() if ablation else ():
            if varied := variations.get(signal):
                rows[f"{len(varied)} questions for {signal}"] = measure(quire.call, varied)
            with without:
                if varied:
                    rows[f"those, without {signal}"] = measure(quire.call, varied)
                rows[f"without {signal}"] = measure(quire.call, questions)
        if ablation and measure is coding:
            with patch.object(ranking, "CROWDING", (0,)):
                rows["all layers, without crowding"] = measure(quire.call, questions, layers=[])
    header = [*rows["hybrid"]]
    print_table([name, *header], [[k, *map(v.get, header)] for k, v in rows.items()])
    if empty:
        print()
        print_table(["Context", "unanswerable: none", "answerable: none", "a right block"], empty)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["history", "transcripts", "locomo"])
    parser.add_argument("--samples", type=Path, default=SAMPLES, help="holds the sets")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the embedded homes")
    parser.add_argument("--ablation", action="store_true", help="leave out each signal in turn")
    options = parser.parse_args()
    for name in options.sets:
        with scratch_user(options.keep and options.keep / name) as user:
            questions = load(user, options.samples.resolve() / name)
            report(user, name, questions, ablation=options.ablation)
            if name == "history":
                report(user, "further", further_questions(user), ablation=options.ablation)


if __name__ == "__main__":
    main()
