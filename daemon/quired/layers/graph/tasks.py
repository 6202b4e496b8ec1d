"""Planning, claiming and finishing tasks. A claim is atomic because an `Edit` is."""

from quire_protocol.errors import QuireError
from quire_protocol.methods.graph import Graph, Relation
from quire_protocol.methods.graph_tasks import (
    CloseEpicParams,
    DispatchParams,
    PlanParams,
    TaskBoard,
    TaskCard,
    TaskListParams,
    TaskOutcome,
    TaskParams,
    TaskSyncParams,
)
from quired.core.batching import batched
from quired.layers.graph.board import (
    ABANDONED,
    DISPATCHED,
    DONE,
    FINISHED,
    IN_REVIEW,
    READY,
    Board,
    natural,
    tasks_of,
)
from quired.layers.graph.editor import Edit, Editor, editing
from quired.layers.graph.reader import EntityRow, GraphReader, VisibleGraph
from quired.layers.graph.writes import require_text
from quired.projects.views import View

_STATUSES = (READY, DISPATCHED, *IN_REVIEW, *FINISHED)
_SLICE = 50


def plan(params: PlanParams, view: View, reader: GraphReader, editor: Editor) -> Graph:
    graph = reader.of(view)
    require_text("An epic's name or objective", params.epic, params.objective)
    require_text("A task's title", *params.tasks)
    titles = {f"{params.epic}:task-{n}": title for n, title in enumerate(params.tasks, 1)}
    names = [params.epic, *titles]

    def change(edit: Edit) -> None:
        for name in reader.of_owner(graph.own).lookup(names):
            raise QuireError("conflict", f"{name!r} exists already. Give the epic another name.")
        edit.set_truth(edit.create(graph.own, params.epic, "task"), "objective", params.objective)
        for name, title in titles.items():
            task = edit.create(graph.own, name, "task")
            edit.set_truth(task, "title", title)
            edit.set_truth(task, "status", READY)
            edit.link(graph.own, Relation(name, params.epic, "part_of"))

    editor.apply(change)
    return graph.named(names)


def list_tasks(params: TaskListParams, view: View, reader: GraphReader) -> Graph:
    graph = reader.of(view)
    return graph.subgraph(tasks_of(graph, params.epic), "capped")


def task_board(params: TaskListParams, view: View, board: Board) -> TaskBoard:
    return board.read(view, params.epic)


def dispatch(
    params: DispatchParams, view: View, reader: GraphReader, editor: Editor, board: Board
) -> TaskOutcome:
    graph = reader.of(view)
    require_text("An agent's name", params.agent)

    def change(edit: Edit) -> TaskOutcome:
        row, card = _claimable(graph, board, params.task)
        notes = [f"{_claim(card.claimed_by)} expired."] if card.status == DISPATCHED else []
        edit.observe(row.id, [*notes, f"Dispatched to {params.agent}."])
        edit.set_truth(row.id, "status", DISPATCHED)
        edit.set_truth(row.id, "claimed_by", params.agent)
        if params.lease_seconds is None:
            edit.unset_truth(row.id, "lease_seconds")
        else:
            edit.set_truth(row.id, "lease_seconds", str(params.lease_seconds))
        return TaskOutcome("dispatch", row.name, DISPATCHED)

    return editor.apply(change)


@editing
def release(params: TaskParams, graph: VisibleGraph, edit: Edit) -> TaskOutcome:
    task = _held(edit, graph, params)
    if edit.truth(task, "status") != DISPATCHED:
        raise QuireError(
            "invalid_state", f"{params.task!r} is not {DISPATCHED}, so nobody holds it."
        )
    edit.observe(task, [f"{_claim(edit.truth(task, 'claimed_by'))} was released."])
    _set_status(edit, task, READY)
    return TaskOutcome("release", params.task, READY)


@editing
def sync(params: TaskSyncParams, graph: VisibleGraph, edit: Edit) -> TaskOutcome:
    require_text("A note", *params.notes)
    word, _, reason = params.status.strip().partition(" ")
    status = f"{word.upper()} {reason}".strip()
    if status not in _STATUSES and not (word.upper() == "BLOCKED_ON" and reason):
        raise QuireError(
            "invalid_request",
            f"{params.status!r} is not a status: {', '.join(_STATUSES)}, or 'BLOCKED_ON <reason>'.",
        )
    task = _held(edit, graph, params)
    edit.observe(task, params.notes)
    _set_status(edit, task, status)
    return TaskOutcome("sync", params.task, status)


@editing
def close(params: CloseEpicParams, graph: VisibleGraph, edit: Edit) -> TaskOutcome:
    require_text("A lesson", *params.lessons)
    epic = graph.find_own(params.epic)
    tasks = [row for row in tasks_of(graph, params.epic)[1:] if row.type == "task"]
    if not tasks:
        raise QuireError("invalid_state", f"{params.epic!r} has no tasks, so it is no epic.")
    truths = graph.truths(tasks)
    if left := [row.name for row in tasks if truths[row.id].get("status") not in FINISHED]:
        raise QuireError(
            "invalid_state", f"{params.epic!r} has tasks that are not DONE: {_some(left)}."
        )
    given_up = all(truths[row.id]["status"] == ABANDONED for row in tasks)
    edit.set_truth(epic.id, "status", status := ABANDONED if given_up else DONE)
    if params.lessons:
        name = params.epic.partition(":")[0] or params.epic
        row = graph.get(name)
        edit.observe(row.id if row else edit.create(graph.own, name, "project"), params.lessons)
    return TaskOutcome("close", params.epic, status)


def _claimable(graph: VisibleGraph, board: Board, name: str | None) -> tuple[EntityRow, TaskCard]:
    if name is None:
        rows = sorted(graph.rows(_OPEN, ready=READY, claimed=DISPATCHED), key=natural)
    else:
        named = graph.find_own(name)
        rows = [row for row in tasks_of(graph, name)[1:] if row.type == "task"]
        if not rows:
            (card,) = board.cards(graph, [_task(named)])
            if card.column != "ready":
                raise _not_ready(card)
            return named, card
    rows = [row for row in rows if row.owner == graph.own]
    waiting = []
    for some in batched(rows, _SLICE):
        for row, card in zip(some, board.cards(graph, some), strict=True):
            if card.column == "ready":
                return row, card
            if card.column == "waiting" and card.waiting_on:
                waiting.append(f"{card.name} waits for {card.waiting_on[0]}")
    cause = f": {_some(waiting)}" if waiting else ""
    raise QuireError("not_found", f"No task is ready{cause}. See `quire graph tasks board`.")


def _not_ready(card: TaskCard) -> QuireError:
    if card.column == "claimed":
        holder = card.claimed_by or "somebody"
        return QuireError("conflict", f"{card.name!r} is already claimed by {holder}.")
    if card.status in (READY, DISPATCHED):
        return QuireError("invalid_state", f"{card.name!r} waits for {_some(card.waiting_on)}.")
    status = card.status or "without a status"
    return QuireError("invalid_state", f"{card.name!r} is {status}, not {READY}.")


def _task(row: EntityRow) -> EntityRow:
    if row.type != "task":
        raise QuireError("invalid_request", f"{row.name!r} is a {row.type}, not a task.")
    return row


def _held(edit: Edit, graph: VisibleGraph, params: TaskParams) -> int:
    """The task's id, unless the caller has given a name and the task has passed to another."""
    task = _task(graph.find_own(params.task)).id
    holder = edit.truth(task, "claimed_by")
    if params.agent and holder not in (None, params.agent):
        raise QuireError("conflict", f"{params.task!r} is claimed by {holder}, not {params.agent}.")
    return task


def _set_status(edit: Edit, task: int, status: str) -> None:
    edit.set_truth(task, "status", status)
    if status == READY:
        edit.unset_truth(task, "claimed_by")
        edit.unset_truth(task, "lease_seconds")


def _claim(holder: str | None) -> str:
    return f"The claim of {holder}" if holder else "The claim"


def _some(texts: list[str]) -> str:
    more = f", and {len(texts) - 5:,} more" if len(texts) > 5 else ""
    return ", ".join(texts[:5]) + more


_OPEN = """
    e.type = 'task' AND e.id IN (
        SELECT entity FROM graph_truths
        WHERE key = 'status' AND value IN (:ready, :claimed) AND known_to IS NULL
    )
"""
