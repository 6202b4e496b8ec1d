"""`quire sessions`: each command is one method, and its options are that method's params."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal

import typer

from quire.cli import options, output
from quire.cli.calls import call, present, require_person
from quire.cli.pipes import read_stdin
from quire.cli.render import digests as render_digests
from quire.cli.render import sessions as render
from quire.cli.render import sessions_changes as render_changes
from quire.cli.shared import shared
from quire.display import revealed
from quire_protocol.errors import QuireError
from quire_protocol.methods import digests, sessions, sessions_changes
from quire_protocol.methods.sessions import SessionMessage, SessionResumption
from quire_protocol.methods.sessions_changes import AppendedMessage

app = typer.Typer(
    name="sessions", help="What agents and people said and did.", no_args_is_help=True
)

SessionId = Annotated[str, typer.Argument(metavar="SESSION", help="An id, or a part of it.")]
Uuid = Annotated[str, typer.Argument(metavar="UUID", help="A message's uuid.")]
RecordedFolder = Annotated[
    str, typer.Argument(metavar="FOLDER", help="Its path, as the transcripts have it.")
]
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
        str | None, typer.Option(help="Only this agent's, such as claude or codex.")
    ] = None,
    branch: Annotated[
        str | None, typer.Option(help="Only those that were on this git branch.")
    ] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only this session.")] = None,
    since: Since = None,
    until: Until = None,
    include_meta: Meta = False,
    include_inactive: Inactive = False,
) -> None:
    """The options that most of these commands share."""


@app.command("list")
@options.takes(_filters)
def list_sessions(limit: Limit = 50, **filters: Any) -> None:
    """List sessions, the latest first."""
    present(sessions.LIST, render.listing, limit=limit, **filters)


@app.command("show")
def show_session(
    ctx: typer.Context,
    id: SessionId,
    agent: Annotated[str | None, typer.Option(metavar="ID", help="A subagent's thread.")] = None,
    since: Since = None,
    until: Until = None,
    include_meta: Meta = False,
    include_inactive: Inactive = False,
    offset: Offset = 0,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most messages: 500, or in Markdown all.")
    ] = None,
    short: Annotated[bool, typer.Option("--short", help="Only what it did: its digest.")] = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="As Markdown, to share or to hand to an agent.")
    ] = False,
) -> None:
    """Read a session as a thread, or in short."""
    wanted = {
        name: value for name, value in ctx.params.items() if name not in ("short", "markdown")
    }
    wanted["limit"] = limit or 500
    if short:
        present(
            digests.DIGEST, render_digests.markdown if markdown else render_digests.short, id=id
        )
    elif markdown and not shared.json:
        render_digests.markdown(call(digests.DIGEST, id=id))
        render_digests.conversation(_pages(wanted, is_whole=limit is None))
    else:
        present(sessions.SHOW, render.thread, **wanted)


def _pages(wanted: dict[str, Any], *, is_whole: bool) -> Iterator[SessionMessage]:
    while True:
        page = call(sessions.SHOW, **wanted)
        yield from page.messages
        wanted = wanted | {"offset": page.offset + wanted["limit"]}
        if not is_whole or wanted["offset"] >= page.total:
            return


@app.command()
def resume(id: SessionId) -> None:
    """Go on with a session in the agent that ran it, in its folder."""
    require_person("resume a session")
    present(sessions.RESUME, _become_agent, id=id)


def _become_agent(resumption: SessionResumption) -> None:
    folder, arguments = resumption.folder or ".", resumption.arguments
    program = shutil.which(arguments[0])
    if not (program and os.path.isdir(folder)):
        lacking = f"{folder} no longer exists" if program else f"{arguments[0]} is not on the PATH"
        raise QuireError("not_found", f"{lacking}. The command is: {shlex.join(arguments)}")
    program = os.path.abspath(program)
    os.chdir(folder)
    os.execve(program, arguments, os.environ | {"PWD": os.path.abspath(folder)})


@app.command()
@options.takes(_filters)
def search(
    query: Annotated[list[str], typer.Argument(help="Plain words.")],
    tools: Annotated[bool, typer.Option("--tools", help="Also tool input and output.")] = False,
    neighbours: Neighbours = 1,
    mode: Annotated[
        Literal["hybrid", "lexical", "semantic"], typer.Option(help="How to match prose.")
    ] = "hybrid",
    limit: Limit = 10,
    **filters: Any,
) -> None:
    """Find past messages, each with its neighbours."""
    present(
        sessions.SEARCH,
        render.hits,
        query=" ".join(query),
        tools=tools,
        neighbours=neighbours,
        mode=mode,
        limit=limit,
        **filters,
    )


@app.command()
def context(
    ctx: typer.Context,
    id: Uuid,
    neighbours: Neighbours = 3,
    include_meta: Meta = False,
    include_inactive: Inactive = False,
) -> None:
    """Read a message among its neighbours, with its session, subagent and workflow."""
    present(sessions.CONTEXT, render.context, **ctx.params)


@app.command()
def trace(
    ctx: typer.Context,
    id: Uuid,
    include_meta: Meta = False,
    include_inactive: Inactive = False,
    limit: Limit = 500,
) -> None:
    """Follow a message back through its parents, and print them from the root down."""
    present(sessions.TRACE, render.trace, **ctx.params)


@app.command()
def raw(
    ctx: typer.Context,
    id: Uuid,
    offset: Annotated[int, typer.Option(min=0, help="The characters to skip.")] = 0,
    limit: Annotated[int, typer.Option(min=1, help="The most characters.")] = 10_000,
) -> None:
    """Print a message's record as its transcript has it, less any secrets."""
    present(sessions.RAW, render.raw, **ctx.params)


@app.command()
@options.takes(_filters)
def overview(limit: Limit = 8, **filters: Any) -> None:
    """See the latest sessions, and the totals of each project and provider."""
    present(sessions.OVERVIEW, render.overview, limit=limit, **filters)


@app.command()
@options.takes(_filters)
def summaries(limit: Limit = 50, **filters: Any) -> None:
    """List the summaries that agents wrote, the latest first."""
    present(sessions.SUMMARIES, render.summaries, limit=limit, **filters)


@app.command()
@options.takes(_filters)
def subagents(limit: Limit = 50, **filters: Any) -> None:
    """List subagents, with their tasks and costs."""
    present(sessions.SUBAGENTS, render.subagents, limit=limit, **filters)


@app.command()
@options.takes(_filters)
def workflows(
    run: Annotated[str | None, typer.Argument(help="Show this run's tree.")] = None,
    limit: Limit = 50,
    **filters: Any,
) -> None:
    """List workflow runs, or show one with its agents."""
    if run:
        present(sessions.WORKFLOW, render.workflow, id=run)
    else:
        present(sessions.WORKFLOWS, render.workflows, limit=limit, **filters)


@app.command()
@options.takes(_filters)
def files(
    path: Annotated[str, typer.Argument(help="A file, or a folder for all that is in it.")],
    limit: Limit = 200,
    **filters: Any,
) -> None:
    """List the tool calls that read or changed a file, the oldest first."""
    # One that is not here is taken as relative to the project.
    path = os.path.abspath(path) if os.path.lexists(path) and not filters["project"] else path
    present(sessions.FILES, render.file_history, path=path, limit=limit, **filters)


@app.command()
@options.takes(_filters)
def failures(limit: Limit = 50, **filters: Any) -> None:
    """List failed tool calls, each with what was said next."""
    present(sessions.FAILURES, render.failures, limit=limit, **filters)


@app.command()
@options.takes(_filters)
def usage(
    by: Annotated[
        list[str] | None,
        typer.Option(help="day, project, model, provider, session or branch. Repeatable."),
    ] = None,
    **filters: Any,
) -> None:
    """Add up tokens by day, project, model and provider."""
    dimensions: list[Any] = [name.strip() for each in by or () for name in each.split(",")]
    for name in dimensions:
        if name not in render.DIMENSIONS:
            raise output.usage_error(f"--by takes {', '.join(render.DIMENSIONS)}, not {name!r}.")
    present(sessions.USAGE, render.usage, by=dimensions, **filters)


@app.command()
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
    present(
        sessions.SQL,
        render.rows,
        sql=_stdin() if query == "-" else query,
        params=[_bound(value) for value in values or ()],
        project=project,
        all_projects=all_projects,
        limit=limit,
        timeout=timeout,
    )


@app.command()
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
        messages = [
            AppendedMessage(role=role or "user", text=_stdin().rstrip() if text is None else text)
        ]
    present(
        sessions_changes.APPEND,
        lambda done: output.say(done.session_id),
        messages=messages,
        session=session,
        source=source,
        title=title,
        branch=branch,
    )


@app.command()
def forget(
    session: Annotated[str | None, typer.Argument(help="A session's id, or a part of it.")] = None,
    project: options.InProject = None,
    all_projects: options.AllProjects = False,
    before: Annotated[str | None, options.time_option("All that was said before then.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count it.")] = False,
) -> None:
    """Destroy Quire's copy of a session, of a project's sessions, or of all before a time.

    It is never read in again, and its candidates go with it. The agents' own files are left alone.
    """
    if bool(session) == bool(project or before):
        raise output.usage_error("Name a session; or else give --in, --before or both.")

    def erase(*, dry_run: bool) -> sessions_changes.SessionsForgotten:
        return call(
            sessions_changes.FORGET,
            session=session,
            before=before,
            project=project,
            all_projects=all_projects,
            dry_run=dry_run,
        )

    if not (yes or dry_run):
        what = render_changes.extent(erase(dry_run=True))
        if not output.is_interactive():
            raise output.usage_error(f"This destroys {what} for good. Add --yes to go ahead.")
        typer.confirm(revealed(f"Destroy {what} for good?"), abort=True, err=True)
    output.present(erase(dry_run=dry_run), render_changes.forgotten)


@app.command()
def attach(folder: RecordedFolder) -> None:
    """Count the sessions of a folder, now and later, as this project's."""
    present(sessions_changes.ATTACH, render_changes.refiled, folder=_whole_path(folder))


@app.command()
def detach(folder: RecordedFolder) -> None:
    """Take the sessions of a folder out of the project that they joined, and keep them out."""
    present(sessions_changes.DETACH, render_changes.refiled, folder=_whole_path(folder))


def _whole_path(folder: str) -> str:
    is_foreign = PureWindowsPath(folder).drive
    return folder if is_foreign else os.path.abspath(os.path.expanduser(folder))


def _bound(value: str) -> str | float:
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
    return read_stdin()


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
