"""Checking every receipt in view: what `verify`, `stale` and `doctor` report."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quire_protocol.methods.recall import ReceiptState
from quire_protocol.methods.receipts import (
    SAFE_STATES,
    CheckedRecord,
    ReceiptCheck,
    ReceiptHealth,
    ReceiptIssue,
    ReceiptSummary,
)
from quire_protocol.methods.records import Problem, RecordFilter, Source
from quired.ids import short_id
from quired.receipts.judge import Judge, worst
from quired.receipts.ledger import Ledger
from quired.receipts.states import Receipts
from quired.records.catalog import Catalog, Version
from quired.records.observer import Observer
from quired.server.lifetime import Lifetime
from quired.stores.store import Store
from quired.stores.views import View


@dataclass
class Survey:
    summary: ReceiptSummary
    unsafe: list[CheckedRecord]
    issues: list[ReceiptIssue]
    knowledge: dict[str, int]
    """The estimated tokens of each knowledge file."""

    @property
    def status(self) -> ReceiptHealth:
        if any(each.severity == "error" for each in self.issues):
            return "broken"
        return "stale" if self.issues else "healthy"


class Surveyor:
    def __init__(
        self,
        receipts: Receipts,
        ledger: Ledger,
        catalog: Catalog,
        observer: Observer,
        lifetime: Lifetime,
    ) -> None:
        self._receipts = receipts
        self._ledger = ledger
        self._catalog = catalog
        self._observer = observer
        self._lifetime = lifetime

    def survey(self, view: View, *, rehash: bool) -> Survey:
        for store in view.stores:
            self._observer.scan(store)  # a pull may have come before the watcher's news of it
        receipts = self._ledger.receipts(view)
        checks: dict[int, list[ReceiptCheck]] = {row: [] for row in receipts}
        if view.place:
            self._judge_all(self._receipts.judge(view, rehash=rehash), receipts, checks)
        states = {row: worst(each) for row, each in checks.items()}
        unsafe = self._catalog.by_row(view, [r for r, s in states.items() if s not in SAFE_STATES])
        problems = self._catalog.problems(view)
        issues = [_vanished(each) for each in view.stores if not each.reachable]
        issues += [_unreadable(view, each) for each in problems]
        issues += [
            _issue(version, check)
            for version in unsafe
            for check in checks[version.row]
            if check.state not in SAFE_STATES
        ]
        notes = self._catalog.matching(view, RecordFilter(kinds=["knowledge"]))
        knowledge = {each.record.path: math.ceil(len(each.record.body) / 4) for each in notes}
        counts = Counter(states.values())
        summary = ReceiptSummary(
            records=len(states) + len(problems),
            fresh=counts["fresh"],
            moved=counts["moved"],
            stale=counts["stale"],
            broken=len(unsafe) - counts["stale"] + len(problems),
            untracked=counts["untracked"],
            issues=len(issues),
            knowledge_files=len(knowledge),
            knowledge_tokens=sum(knowledge.values()),
        )
        listed = [CheckedRecord(**heading(each, states[each.row])) for each in unsafe]
        return Survey(summary, listed, issues, knowledge)

    def _judge_all(
        self, judge: Judge, receipts: dict[int, list[Source]], into: dict[int, list[ReceiptCheck]]
    ) -> None:
        # In the order of their files, so that each file is read once.
        pending = [(row, source) for row, sources in receipts.items() for source in sources]
        pending.sort(key=lambda each: each[1].file or "")
        for number, (row, source) in enumerate(pending):
            if number % 256 == 0:
                self._lifetime.checkpoint()
            into[row] += judge.checks(source)


def heading(version: Version, state: ReceiptState) -> dict[str, Any]:
    """The fields of a `CheckedRecord`."""
    named = {n: getattr(version.record, n) for n in ("id", "title", "kind", "scope", "path")}
    return {**named, "receipt_state": state, "untrusted": not version.store.trusted}


def _issue(version: Version, check: ReceiptCheck) -> ReceiptIssue:
    record, short = version.record, short_id(version.record.id)
    if check.state == "stale":
        step = f"Read `quire explain {short}`. If it still holds, run `quire recheck {short}`."
    elif check.state == "corrupted":
        step = f"Correct the source with `quire edit {short}`."
    else:
        step = f"Run `quire recheck {short} --source FILE:FIRST-LAST`, or `quire archive {short}`."
    return ReceiptIssue(
        state=check.state,
        severity="warning" if check.state == "stale" else "error",
        message=check.message,
        next_step=step,
        record_id=record.id,
        title=record.title,
        record_path=record.path,
        file=check.present_file or check.file,
        lines=check.lines,
    )


def _vanished(store: Store) -> ReceiptIssue:
    return ReceiptIssue(
        state="missing",
        severity="error",
        message=f"{store.path} has vanished, so its records cannot be checked",
        next_step="Run `quire init`.",
        record_path=str(store.path),
    )


def _unreadable(view: View, problem: Problem) -> ReceiptIssue:
    path = Path(problem.path)
    inside = view.place and path.is_relative_to(view.place.root)
    file = str(path.relative_to(view.place.root)) if view.place and inside else None
    return ReceiptIssue(
        state="corrupted",
        severity="error",
        message=f"{file or path}:{problem.line}: {problem.cause}",
        next_step="Correct that file in an editor.",
        record_path=problem.path,
        file=file,
        lines=(problem.line, problem.line),
    )
