"""`quire sessions`: each command is one method, and its options are that method's params."""

import functools
import inspect
import json
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from quire.cli import options, output
from quire.cli import sessions_output as show
from quire.cli.calls import call

app = typer.Typer()
sessions = typer.Typer(help="What agents and people said and did.", no_args_is_help=True)
app.add_typer(sessions, name="sessions")

SessionId = Annotated[str, typer.Argument(metavar="SESSION", help="An id, or a part of it.")]
Uuid = Annotated[str, typer.Argument(metavar="UUID", help="A message's uuid.")]
Limit = Annotated[int, typer.Option(min=1, help="The most results.")]
Offset = Annotated[int, typer.Option(min=0, help="How many to skip.")]
Neighbours = Annotated[int, typer.Option(min=0, help="Messages to show before and after.")]
Since = Annotated[str | None, options.time_option("Only from then on.")]
Until = Annotated[str | None, options.time_option("Only before then.")]
Meta = Annotated[
    bool, typer.Option("--include-meta", help="Include injected text, such as reminders.")
]
Inactive = Annotated[bool, typer.Option("--include-inactive", help="Include undone history.")]


def _filters(
    project: options.InProject = None,
    all_projects: options.AllProjects = False,
    source: Annotated[
        str | None, typer.Option(help="claude, codex, kimi, pi, gemini, opencode or another agent.")
    ] = None,
    branch: Annotated[str | None, typer.Option(help="Only on this git branch.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only this session.")] = None,
    since: Since = None,
    until: Until = None,
    include_meta: Meta = False,
    include_inactive: Inactive = False,
) -> None:
    """Never called: `_filtered` reads the options from this signature."""


def _filtered(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` the filters as options. It gets them in its `**filters`."""
    *own, _ = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def run(*, project: str | None, **given: object) -> None:
        command(project=options.project_reference(project), **given)

    parameters = [*own, *inspect.signature(_filters).parameters.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | _filters.__annotations__
    return run


def _ask(method: str, render: Callable[[Any], None], /, **params: object) -> None:
    output.present(call(f"v1.sessions.{method}", **params), render)


@sessions.command("list")
@_filtered
def list_sessions(limit: Limit = 50, **filters: object) -> None:
    """List sessions, the latest first."""
    _ask("list", show.listing, limit=limit, **filters)


@sessions.command("show")
def show_session(
    ctx: typer.Context,
    id: SessionId,
    agent: Annotated[str | None, typer.Option(metavar="ID", help="A subagent's thread.")] = None,
    since: Since = None,
    until: Until = None,
    include_meta: Meta = False,
    include_inactive: Inactive = False,
    offset: Offset = 0,
    limit: Limit = 500,
) -> None:
    """Read a session as a thread, with the command that resumes it in its own agent."""
    _ask("show", show.thread, **ctx.params)


@sessions.command()
@_filtered
def search(
    query: Annotated[list[str], typer.Argument(help="Plain words.")],
    tools: Annotated[bool, typer.Option("--tools", help="Also tool input and output.")] = False,
    neighbours: Neighbours = 1,
    mode: Annotated[
        Literal["hybrid", "lexical", "semantic"], typer.Option(help="How to match prose.")
    ] = "hybrid",
    limit: Limit = 10,
    **filters: object,
) -> None:
    """Find past messages, each with its neighbours."""
    own = {"tools": tools, "neighbours": neighbours, "mode": mode, "limit": limit}
    _ask("search", show.hits, query=" ".join(query), **own, **filters)


@sessions.command()
def context(
    ctx: typer.Context,
    id: Uuid,
    neighbours: Neighbours = 3,
    include_meta: Meta = False,
    include_inactive: Inactive = False,
) -> None:
    """Read a message among its neighbours, with its session, subagent and workflow."""
    _ask("context", show.context, **ctx.params)


@sessions.command()
def trace(
    ctx: typer.Context,
    id: Uuid,
    include_meta: Meta = False,
    include_inactive: Inactive = False,
    limit: Limit = 500,
) -> None:
    """Follow a message back through its parents, and print them from the root down."""
    _ask("trace", show.trace, **ctx.params)


@sessions.command()
def raw(
    ctx: typer.Context,
    id: Uuid,
    offset: Annotated[int, typer.Option(min=0, help="The characters to skip.")] = 0,
    limit: Annotated[int, typer.Option(min=1, help="The most characters.")] = 10_000,
) -> None:
    """Print a message's record as its transcript has it, less any secrets."""
    _ask("raw", show.raw, **ctx.params)


@sessions.command()
@_filtered
def overview(limit: Limit = 8, **filters: object) -> None:
    """See the latest sessions, and the totals of each project and provider."""
    _ask("overview", show.overview, limit=limit, **filters)


@sessions.command()
@_filtered
def summaries(limit: Limit = 50, **filters: object) -> None:
    """List the summaries that agents wrote, the latest first."""
    _ask("summaries", show.summaries, limit=limit, **filters)


@sessions.command()
@_filtered
def subagents(limit: Limit = 50, **filters: object) -> None:
    """List subagents, with their tasks and costs."""
    _ask("subagents", show.subagents, limit=limit, **filters)


@sessions.command()
@_filtered
def workflows(
    run: Annotated[str | None, typer.Argument(help="Show this run's tree.")] = None,
    limit: Limit = 50,
    **filters: object,
) -> None:
    """List workflow runs, or show one with its agents."""
    if run:
        _ask("workflow", show.workflow, id=run)
    else:
        _ask("workflows", show.workflows, limit=limit, **filters)


@sessions.command()
@_filtered
def files(
    path: Annotated[str, typer.Argument(help="A file, or a folder for all that is in it.")],
    limit: Limit = 200,
    **filters: object,
) -> None:
    """List the tool calls that read or changed a file, the oldest first."""
    # One that is not here is taken as relative to the project.
    path = os.path.abspath(path) if os.path.lexists(path) and not filters["project"] else path
    _ask("files", show.file_history, path=path, limit=limit, **filters)


@sessions.command()
@_filtered
def failures(limit: Limit = 50, **filters: object) -> None:
    """List failed tool calls, each with what was said next."""
    _ask("failures", show.failures, limit=limit, **filters)


@sessions.command()
@_filtered
def usage(
    by: Annotated[
        list[str] | None, typer.Option(help="day, project, model or provider. Repeatable.")
    ] = None,
    **filters: object,
) -> None:
    """Add up tokens by day, project, model and provider."""
    dimensions = [name.strip() for each in by or () for name in each.split(",")]
    for name in dimensions:
        if name not in show.DIMENSIONS:
            raise output.usage_error(f"--by takes {', '.join(show.DIMENSIONS)}, not {name!r}.")
    _ask("usage", show.usage, by=dimensions, **filters)


@sessions.command()
def sql(
    query: Annotated[str, typer.Argument(help="One SELECT or WITH; `-` reads it from stdin.")],
    values: Annotated[
        list[str] | None, typer.Argument(help="A value for each `?`. Numbers bind as numbers.")
    ] = None,
    project: options.InProject = None,
    all_projects: options.AllProjects = False,
    limit: Annotated[int, typer.Option(min=1, help="The most rows.")] = 1000,
    timeout: Annotated[float, typer.Option(min=0.01, max=30, help="The most seconds.")] = 10,
) -> None:
    """Run one read-only query over the session tables."""
    _ask(
        "sql",
        show.rows,
        sql=_stdin() if query == "-" else query,
        params=[_bound(value) for value in values or ()],
        project=options.project_reference(project),
        all_projects=all_projects,
        limit=limit,
        timeout=timeout,
    )


@sessions.command()
def append(
    text: Annotated[str | None, typer.Argument(help="What was said; else read stdin.")] = None,
    role: Annotated[
        Literal["user", "assistant", "system"] | None, typer.Option(help="Who said it.")
    ] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Continue this one.")] = None,
    source: Annotated[str, typer.Option(help="The agent's name.")] = "agent",
    title: Annotated[str | None, typer.Option(help="A title for the session.")] = None,
    branch: Annotated[str | None, typer.Option(help="Its git branch.")] = None,
) -> None:
    """Store messages of any other agent, and print the session's id.

    Without TEXT and --role, stdin is JSON: {"role": "user", "text": "..."}, an array of such
    messages, or one to a line.
    """
    if text is None and role is None:
        messages = _json_messages(_stdin())
    else:
        messages = [{"role": role or "user", "text": _stdin().rstrip() if text is None else text}]
    about = {"session": session, "source": source, "title": title, "branch": branch}
    _ask("append", lambda done: output.say(done["session_id"]), messages=messages, **about)


@sessions.command()
def forget(
    session: Annotated[str | None, typer.Argument(help="A session's id, or a part of it.")] = None,
    project: options.InProject = None,
    all_projects: options.AllProjects = False,
    before: Annotated[str | None, options.time_option("All that was said before then.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count it.")] = False,
) -> None:
    """Destroy Quire's copy of a session, of a project's sessions, or of all before a time.

    It is never read in again. The agents' own files are left alone.
    """
    if bool(session) == bool(project or before):
        raise output.usage_error("Name a session; or else give --in, --before or both.")
    scope = {"project": options.project_reference(project), "all_projects": all_projects}
    wanted = {"session": session, "before": before} | scope
    if not (yes or dry_run):
        what = show.extent(call("v1.sessions.forget", dry_run=True, **wanted))
        if not output.is_interactive():
            raise output.usage_error(f"This destroys {what} for good. Add --yes to go ahead.")
        typer.confirm(output.printable(f"Destroy {what} for good?"), abort=True, err=True)
    _ask("forget", show.forgotten, dry_run=dry_run, **wanted)


def _bound(value: str) -> object:
    """A number only if it is written as one would print it, so that `007` stays a text."""
    for kind in (int, float):
        try:
            if str(number := kind(value)) == value and abs(number) < 2**63:
                return number
        except ValueError:
            continue
    return value


def _stdin() -> str:
    if sys.stdin.isatty():
        raise output.usage_error("Give the text as an argument, or pipe it in.")
    data = sys.stdin.buffer.read()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise output.usage_error(f"stdin is not UTF-8, at byte {error.start}.") from None


def _json_messages(text: str) -> list[Any]:
    messages, at = [], 0
    while rest := text[at:].lstrip():
        try:
            value, at = json.JSONDecoder().raw_decode(text, len(text) - len(rest))
        except (ValueError, RecursionError) as error:
            message = f"stdin is not JSON: {error}. For plain text, give --role."
            raise output.usage_error(message) from None
        messages += value if isinstance(value, list) else [value]
    if not messages:
        raise output.usage_error("stdin holds no messages.")
    return messages
