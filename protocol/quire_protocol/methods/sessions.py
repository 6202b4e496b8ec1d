"""Sessions: what agents and people said and did."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from quire_protocol import limits
from quire_protocol.method import A, Method, P, Params, R
from quire_protocol.methods.recall import Mode

RowLimit = Annotated[int, Meta(ge=1, le=10_000)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
SqlValue = str | Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | float | bool | None
MessageVisibility = Literal["visible", "inactive", "hidden"]
UsageDimension = Literal["day", "project", "model", "provider", "session", "branch"]
Outcome = Literal["merged", "partly_merged", "unmerged", "uncommitted", "unknown", "unchanged"]
"""Whether a session's changes reached the main line."""


class SessionStats(Struct):
    roots: list[str]
    sessions: int
    messages: int
    pending_files: int
    bad_lines: int
    unreadable_files: int = 0
    without_project: int = 0


class SessionScope(Params, kw_only=True):
    project: str | None = None
    """The sessions of this project, named by its folder's name or path."""
    all_projects: bool = False


class SessionFilter(SessionScope, kw_only=True):
    source: str | None = None
    """Only this agent's, such as claude or codex."""
    branch: str | None = None
    session: str | None = None
    """A session's id, or a part of it that no other has."""
    since: str | None = None
    until: str | None = None
    include_meta: bool = False
    """Include what neither side said: reminders, command envelopes, text recalled by Quire."""
    include_inactive: bool = False
    """Include history that was undone, rolled back or left on another branch."""


class SessionListParams(SessionFilter, kw_only=True):
    limit: RowLimit = 50


class SessionInfo(Struct):
    id: str
    title: str | None
    project: str | None
    project_path: str | None
    started_at: str | None
    ended_at: str | None
    git_branch: str | None
    version: str | None
    message_count: int
    jsonl_path: str | None
    source: str


class ListedSession(SessionInfo):
    """Its `title` is that of its digest, and its `message_count` the length of its thread."""

    branches: list[str] = []
    outcome: Outcome = "unknown"


class SessionList(Struct):
    sessions: list[ListedSession]


ToolCategory = Literal["shell", "read", "edit", "search", "plan", "delegate", "ask", "other"]


class SessionToolCall(Struct):
    id: str
    message_uuid: str
    session_id: str
    name: str
    input_json: str | None
    file_path: str | None
    result: str | None
    """None if the call was never answered."""
    is_error: bool
    category: ToolCategory
    command: str | None
    description: str | None
    """What it looked for, or the agent's own words for what it does."""
    diff: str | None
    exit_code: int | None


class SessionMessage(Struct):
    uuid: str
    session_id: str
    role: str
    parent_uuid: str | None
    timestamp: str | None
    text: str | None
    content_type: str
    is_meta: bool
    visibility: MessageVisibility
    model: str | None
    agent_id: str | None
    tool_calls: list[SessionToolCall] = []


class SessionShowParams(Params, kw_only=True):
    id: str
    """A session's id, or a part of it that no other has."""
    agent: str | None = None
    """Show this subagent's thread in place of the main one."""
    since: str | None = None
    until: str | None = None
    include_meta: bool = False
    include_inactive: bool = False
    offset: Count = 0
    limit: RowLimit = 500
    around: str | None = None
    """A message's uuid. It chooses the `agent` and the `offset` of the page that has it."""


class SessionThread(Struct):
    session: SessionInfo
    messages: list[SessionMessage]
    total: int
    """The messages in the whole thread, of which `offset` and `limit` chose a part."""
    offset: int
    agent: str | None
    resume: str | None
    """The shell command that resumes the session in its own agent."""


class SessionIdParams(Params):
    id: str
    """A session's id, or a part of it that no other has."""


class SessionResumption(Struct):
    folder: str | None
    arguments: list[str]
    """The agent's program, and its arguments."""


class SessionSearchParams(SessionFilter, kw_only=True):
    query: str
    limit: Annotated[int, Meta(ge=1, le=limits.SEARCH_HITS)] = 10
    mode: Mode = "hybrid"
    tools: bool = False
    """Also search the input and output of tools."""
    neighbours: Annotated[int, Meta(ge=0, le=20)] = 1
    """How many messages before and after each hit to return with it."""
    exclude_session: str | None = None


class SessionHit(Struct, kw_only=True):
    id: str
    """The message's uuid."""
    matched: Literal["message", "tool_input", "tool_output"]
    excerpt: str
    score: float
    message: SessionMessage
    session: SessionInfo
    before: list[SessionMessage]
    after: list[SessionMessage]


class SessionHits(Struct):
    retrieval_mode: Mode
    hits: list[SessionHit]
    searched: str
    notices: list[str]


class SessionMessageParams(Params, kw_only=True):
    id: str
    """A message's uuid."""
    include_meta: bool = False
    include_inactive: bool = False


class SessionContextParams(SessionMessageParams, kw_only=True):
    neighbours: Annotated[int, Meta(ge=0, le=100)] = 3


class SessionTraceParams(SessionMessageParams, kw_only=True):
    limit: RowLimit = 500
    """The most ancestors to return. The nearest are kept."""


class SessionSubagent(Struct):
    agent_id: str
    session_id: str
    parent_tool_use_id: str | None
    agent_type: str | None
    description: str | None
    duration_ms: int | None
    total_tokens: int | None
    message_count: int


class SessionWorkflowAgent(Struct):
    agent_id: str
    run_id: str
    session_id: str
    agent_type: str | None
    description: str | None
    phase: str | None
    label: str | None
    model: str | None
    state: str | None
    duration_ms: int | None
    tokens: int | None
    tool_calls: int | None
    message_count: int


class SessionWorkflow(Struct):
    run_id: str
    session_id: str
    task_id: str | None
    workflow_name: str | None
    status: str | None
    timestamp: str | None
    agent_count: int | None
    duration_ms: int | None
    total_tokens: int | None


class SessionContext(Struct):
    message: SessionMessage
    session: SessionInfo
    before: list[SessionMessage]
    after: list[SessionMessage]
    parent_chain: list[SessionMessage]
    """Its nearest ancestors, the oldest first. `v1.sessions.trace` gives more."""
    subagent: SessionSubagent | None
    workflow: SessionWorkflow | None


class SessionTrace(Struct):
    messages: list[SessionMessage]
    """From the root down to the message itself."""
    truncated: bool


class SessionRawParams(Params, kw_only=True):
    id: str
    """A message's uuid."""
    offset: Count = 0
    limit: Annotated[int, Meta(ge=1, le=1_000_000)] = 10_000


class SessionRaw(Struct):
    text: str
    offset: int
    total_length: int
    has_more: bool


class SessionOverviewParams(SessionFilter, kw_only=True):
    limit: RowLimit = 8


class SessionTotals(Struct):
    name: str
    path: str | None
    sessions: int
    messages: int
    last_active: str | None


class SessionMemory(Struct):
    id: str
    title: str
    path: str


class SessionOverview(Struct):
    scope: str
    sessions: list[ListedSession]
    """The latest in scope."""
    memories: list[SessionMemory]
    projects: list[SessionTotals]
    """They follow every filter but `project`."""
    providers: list[SessionTotals]
    """They follow every filter but `source`."""


class SessionSummary(Struct):
    id: str
    session_id: str
    session_title: str | None
    project_path: str | None
    timestamp: str | None
    source: str
    """The kind of summary, such as `compaction`."""
    content: str


class SessionSummaries(Struct):
    summaries: list[SessionSummary]


class SessionSubagents(Struct):
    subagents: list[SessionSubagent]


class SessionWorkflows(Struct):
    workflows: list[SessionWorkflow]


class SessionWorkflowParams(Params):
    id: str
    """A run's id."""


class SessionWorkflowTree(Struct):
    workflow: SessionWorkflow
    script: str | None
    result: Any
    agents: list[SessionWorkflowAgent]


class SessionFilesParams(SessionFilter, kw_only=True):
    path: str
    """Absolute, or relative to the project. A folder stands for every file in it."""
    limit: RowLimit = 200


class SessionCall(Struct):
    call: SessionToolCall
    timestamp: str | None
    session_title: str | None
    source: str
    after: list[SessionMessage] = []
    """For a failure, what was said next."""


class SessionFileHistory(Struct):
    calls: list[SessionCall]
    """The latest `limit`, the oldest first."""


class SessionFailures(Struct):
    failures: list[SessionCall]


class SessionUsageParams(SessionFilter, kw_only=True):
    by: list[UsageDimension] = []
    """What to group by; if empty, by day, project, model and provider."""


class SessionActivity(Struct):
    messages_by_day: dict[str, int]
    """By local date, without meta messages."""


class SessionUsageRow(Struct, kw_only=True, omit_defaults=True):
    day: str | None = None
    project: str | None = None
    model: str | None = None
    provider: str | None = None
    session: str | None = None
    title: str | None = None
    """That of the session."""
    branch: str | None = None
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    """The part of `input_tokens` that was read from a cache."""


class SessionUsage(Struct):
    rows: list[SessionUsageRow]
    input_tokens: int
    output_tokens: int
    cached_tokens: int


class SessionSqlParams(SessionScope, kw_only=True):
    sql: str
    """One SELECT or WITH."""
    params: list[SqlValue] | dict[str, SqlValue] = []
    limit: Annotated[int, Meta(ge=1, le=100_000)] = 1000
    timeout: Annotated[float, Meta(gt=0, le=30)] = 10
    """In seconds."""


class SessionSqlResult(Struct):
    columns: list[str]
    rows: list[dict[str, Any]]
    truncated: bool


def _read(name: str, params: Callable[A, P], result: type[R], summary: str) -> Method[A, P, R]:
    return Method(f"v1.sessions.{name}", params, result, summary, agents=True)


LIST = _read("list", SessionListParams, SessionList, "List sessions, the latest first.")
SHOW = _read("show", SessionShowParams, SessionThread, "Read a session's thread.")
SEARCH = _read("search", SessionSearchParams, SessionHits, "Search past conversations.")
CONTEXT = _read("context", SessionContextParams, SessionContext, "Read what surrounds a message.")
TRACE = _read("trace", SessionTraceParams, SessionTrace, "Follow a message back to its root.")
RAW = _read("raw", SessionRawParams, SessionRaw, "Read a message's record in its transcript.")
OVERVIEW = _read("overview", SessionOverviewParams, SessionOverview, "See what history there is.")
SUMMARIES = _read("summaries", SessionListParams, SessionSummaries, "List agents' own summaries.")
SUBAGENTS = _read("subagents", SessionListParams, SessionSubagents, "List subagents.")
WORKFLOWS = _read("workflows", SessionListParams, SessionWorkflows, "List workflow runs.")
WORKFLOW = _read("workflow", SessionWorkflowParams, SessionWorkflowTree, "Read one run's tree.")
FILES = _read("files", SessionFilesParams, SessionFileHistory, "List the tool calls on a file.")
FAILURES = _read("failures", SessionListParams, SessionFailures, "List failed tool calls.")
USAGE = _read("usage", SessionUsageParams, SessionUsage, "Add up tokens.")
SQL = _read("sql", SessionSqlParams, SessionSqlResult, "Run one SELECT over the session tables.")
ACTIVITY = _read("activity", SessionScope, SessionActivity, "Count messages by day.")
RESUME = Method("v1.sessions.resume", SessionIdParams, SessionResumption, "Say how to resume one.")
