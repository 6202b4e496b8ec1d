"""`quire graph tasks`."""

import re
from typing import Annotated

import typer

from quire.cli.calls import call, present
from quire.cli.commands.graph.conventions import Format, Lists, confirm
from quire.cli.render import graph as render
from quire.cli.render.diagrams import print_graph
from quire_protocol.methods import graph_tasks
from quire_protocol.text import count

app = typer.Typer(no_args_is_help=True, help="Plan work, and share it out among agents.")

Epic = Annotated[str, typer.Argument(metavar="EPIC")]
AnyEpic = Annotated[str | None, typer.Argument(metavar="EPIC", help="By default, every task.")]
Task = Annotated[str, typer.Argument(metavar="TASK")]
Holder = Annotated[str | None, typer.Option(help="Refuse if another agent holds the task.")]

_UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def _seconds(text: str) -> int:
    if not (found := re.fullmatch(r"([0-9]{1,9})([smhd]?)", text.strip().lower())):
        raise typer.BadParameter(f"{text!r} is not a duration. Write 90s, 30m, 4h or 2d.")
    return int(found[1]) * _UNIT_SECONDS[found[2]]


@app.command(cls=Lists)
def plan(
    epic: Epic,
    objective: Annotated[str, typer.Option(help="What the epic is for.")],
    tasks: Annotated[list[str], typer.Option("--task", help="A task's title. Repeatable.")],
) -> None:
    """Create an epic, and its tasks EPIC:task-1, EPIC:task-2, ..."""
    result = call(graph_tasks.PLAN, epic=epic, objective=objective, tasks=tasks)
    confirm(result, f"Epic '{epic}' planned with {count(len(tasks), 'task')}.")


@app.command("list")
def list_tasks(epic: AnyEpic = None, format: Format = "json") -> None:
    """Print an epic and its tasks, as a graph."""
    print_graph(call(graph_tasks.LIST, epic=epic), format)


@app.command()
def board(epic: AnyEpic = None) -> None:
    """List tasks: name, column, title, and who holds each or what it waits for."""
    present(graph_tasks.BOARD, render.board, epic=epic)


@app.command()
def dispatch(
    task: Annotated[
        str | None, typer.Argument(metavar="TASK", help="A task, or an epic for its next task.")
    ] = None,
    agent: Annotated[str, typer.Option(help="Who claims it.")] = "lead",
    lease: Annotated[
        int | None,
        typer.Option(
            parser=_seconds,
            metavar="DURATION",
            help="The claim expires once the task has not changed for this long. 0 is never.",
        ),
    ] = None,
) -> None:
    """Claim a ready task: by default, the next that waits for nothing."""
    result = call(graph_tasks.DISPATCH, task=task, agent=agent, lease_seconds=lease)
    confirm(result, f"Task '{result.entity}' dispatched to {agent}.")


@app.command()
def release(task: Task, agent: Holder = None) -> None:
    """Give up a claim, so that the task is ready again."""
    confirm(call(graph_tasks.RELEASE, task=task, agent=agent), f"Task '{task}' released.")


@app.command()
def sync(
    task: Task,
    notes: Annotated[list[str] | None, typer.Option("--note", help="A note. Repeatable.")] = None,
    status: Annotated[
        str, typer.Option(help="Such as DISPATCHED, AWAITING_VERIFY, DONE or 'BLOCKED_ON reason'.")
    ] = "REVIEW",
    agent: Holder = None,
) -> None:
    """Add notes to a task, and set its status."""
    result = call(graph_tasks.SYNC, task=task, notes=notes or [], status=status, agent=agent)
    confirm(result, f"Task '{task}' is now {result.status}.")


@app.command()
def close(
    epic: Epic,
    lessons: Annotated[
        list[str] | None, typer.Option("--lesson", help="A lesson for the project. Repeatable.")
    ] = None,
) -> None:
    """Mark an epic DONE, once all of its tasks are finished."""
    confirm(call(graph_tasks.CLOSE, epic=epic, lessons=lessons or []), f"Epic '{epic}' closed.")
