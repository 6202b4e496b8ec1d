"""Taking a bundle into a store, all or nothing."""

import os
from collections import Counter
from dataclasses import dataclass

from msgspec.structs import replace

from quire_protocol.errors import QuireError
from quire_protocol.methods.archives import ArchiveImportParams, Collision, Contents, ImportReport
from quire_protocol.methods.graph_upkeep import GraphImported
from quire_protocol.times import stamp
from quired.core.abandonment import raise_if_abandoned
from quired.core.files import signature
from quired.features.transfer.arrivals import Arrival, Arrivals
from quired.features.transfer.bundle import Bundle
from quired.features.transfer.format import last_text
from quired.features.transfer.planning import COLLISIONS, ImportStep, Planner, final_text, obstacle
from quired.layers.graph.archive import GraphDump
from quired.layers.graph.transfer import Transfer
from quired.layers.records.catalog import Catalog, unrestricted_view
from quired.layers.records.filters import CURRENT
from quired.layers.records.forgetting import Eraser
from quired.layers.records.history import Past, PastVersion, RecordHistory
from quired.layers.records.sync import RecordSync
from quired.projects.repository import root_commit
from quired.projects.store import Store


@dataclass
class Intake:
    _arrivals: Arrivals
    _record_sync: RecordSync
    _catalog: Catalog
    _history: RecordHistory
    _eraser: Eraser
    _transfer: Transfer

    def take(self, store: Store, bundle: Bundle, params: ArchiveImportParams) -> ImportReport:
        bundle.remove_secrets()
        other_scope = _is_from_elsewhere(bundle, store)
        graph = bundle.graph
        blocked: list[Collision] = []
        if other_scope and params.on_scope == "skip" and graph.entities + graph.relations:
            bundle.leave_out("the graph", f"it is {COLLISIONS['scope'][0]}")
            graph = GraphDump()
        elif other_scope and params.on_scope != "remap":
            blocked += ["scope"] * (len(graph.entities) + len(graph.relations))
            graph = GraphDump()

        with self._transfer.lock:
            self._arrivals.resume()
            steps = self._plan(store, bundle, params, other_scope)
            blocked += [
                each.collision for each in steps if each.action == "blocked" and each.collision
            ]
            refusal = obstacle(blocked)
            if params.dry_run:
                merged = self._transfer.preview(store.owner, graph)
            elif refusal:
                raise QuireError(
                    "conflict", f"Nothing was imported. {refusal} --dry-run lists them."
                )
            else:
                merged = self._apply(store, steps, graph)
        report = _report(store, bundle, steps, merged)
        return replace(report, dry_run=params.dry_run, obstacle=refusal)

    def _plan(
        self, store: Store, bundle: Bundle, params: ArchiveImportParams, other_scope: bool
    ) -> list[ImportStep]:
        if not (bundle.records or bundle.notes):
            return []
        self._record_sync.scan(store)
        pasts = {each.record_id: each for each in self._history.dump(store)}
        current = self._catalog.versions(unrestricted_view(store), CURRENT, {})
        present = {each.record.id: each.record for each in current}
        destroyed = self._eraser.destroyed(store)
        steps = Planner(store, params, bundle, pasts, present, destroyed, other_scope).steps()
        for step in steps:
            if step.path and not store.holds(step.path):
                raise QuireError("path_denied", f"{step.path} leads out of the store.")
            unread = step.path and step.path != step.replaces and os.path.lexists(step.path)
            if unread and step.entry.markdown is not None:
                raise QuireError(
                    "conflict", f"Nothing was imported: {step.path} is in the way. Fix or move it."
                )
        return steps

    def _apply(self, store: Store, steps: list[ImportStep], graph: GraphDump) -> GraphImported:
        new_ids = {step.record.id: step.target_id for step in steps}
        arrivals = [_arrival(step, new_ids) for step in steps if step.path]
        try:
            self._arrivals.stage(store, arrivals)
            return self._transfer.load(store.owner, graph, also=self._arrivals.commit)
        finally:
            self._arrivals.resume()


def _arrival(step: ImportStep, new_ids: dict[str, str]) -> Arrival:
    raise_if_abandoned()
    text = final_text(step, new_ids)
    files: dict[str, str | None] = {} if step.entry.markdown is None else {str(step.path): text}
    former = dict.fromkeys(files)
    if step.replaces:
        files.setdefault(str(step.replaces))
        former[str(step.replaces)] = signature(step.replaces)
    past = Past(step.target_id, str(step.path), _versions(step, text))
    return Arrival(past, step.entry.usage, files, former)


def _is_from_elsewhere(bundle: Bundle, store: Store) -> bool:
    if bundle.source_scope in (None, store.scope):
        return False
    return not (bundle.root_commit and store.root and bundle.root_commit == root_commit(store.root))


def _versions(step: ImportStep, text: str) -> list[PastVersion]:
    # Another machine's clock may be ahead, and nothing here can have been known in the future.
    now = stamp()
    return [
        PastVersion(
            text if each.markdown == last_text(step.entry) else each.markdown,
            min(each.known_from, now),
            each.known_to and min(each.known_to, now),
        )
        for each in step.entry.versions
        if each.known_to or each.markdown == step.entry.markdown
    ]


def _report(
    store: Store, bundle: Bundle, steps: list[ImportStep], graph: GraphImported
) -> ImportReport:
    steps = [each for each in steps if each.entry.markdown is not None]
    for step in steps:
        if step.action == "skip" and step.collision and step.collision != "identical":
            bundle.leave_out(step.record.title, f"it is {COLLISIONS[step.collision][0]}")
    for warning in dict.fromkeys(graph.warnings):
        bundle.warn("the graph", warning.rstrip("."))
    written = [each for each in steps if each.writes]
    notes = sum(each.record.kind == "knowledge" for each in written)
    actions = Counter(each.action for each in steps)
    counts = (graph.entities, graph.observations, graph.truths, graph.relations)
    return ImportReport(
        format=bundle.format,
        scope=store.scope,
        dry_run=False,
        added=Contents(len(written) - notes, notes, *counts),
        imported=len(written),
        skipped=actions["skip"],
        overwritten=actions["overwrite"],
        remapped=actions["remap"],
        placements=[each.placement(store.scope) for each in steps],
        left_out=bundle.left_out,
        warnings=bundle.warnings,
    )
