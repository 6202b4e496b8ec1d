import re
import shutil

import pytest

from tests.harness import SAMPLES, needs_samples
from tests.support import invented_editors as invented
from tests.support.invented import TIME, new_id, write
from tests.support.invented_editors import copilot_event

PLACES = {
    "copilot": ".copilot/session-state/{id}/events.jsonl",
    "vscode": ".config/Code/User/workspaceStorage/{id}/chatSessions/{id}.jsonl",
    "cursor": ".cursor/projects/srv-shop/agent-transcripts/{id}/{id}.jsonl",
    "antigravity": ".gemini/antigravity-cli/brain/{id}/.system_generated/logs/transcript.jsonl",
}
CALLS = """
    SELECT command, f.path, added, exit_code, iif(is_error, content, NULL) FROM tool_calls AS c
    LEFT JOIN tool_files AS f ON f.tool_use_id = id
    LEFT JOIN tool_results AS r ON r.tool_use_id = id
    WHERE c.session_id = ? AND category IN ('shell', 'edit') ORDER BY category DESC
"""
EDIT = (None, "/srv/shop/cart.py", "TAX = 20", None, None)


def place(user, source, id):
    return user.folder / PLACES[source].format(id=id)


def stored(user, source, records):
    id = new_id()
    write(place(user, source, id), records)
    user.sync()
    return f"{source}:{id}"


def about(user, session):
    return user.call("sessions.show", id=session)["session"]


def test_copilot(shared):
    session = stored(shared, "copilot", invented.copilot())
    assert shared.thread(session) == ["why?", "Riga", "so"]
    failure = ("make", None, None, 2, "no\n<shellId: 0 completed with exit code 2>")
    assert shared.rows(CALLS, session) == [failure, EDIT]
    (agent,) = shared.call("sessions.subagents", session=session)["subagents"]
    assert (agent["agent_type"], agent["description"]) == ("scout", "Look")
    assert shared.thread(session, agent=agent["agent_id"]) == ["One."]
    folder = place(shared, "copilot", session.partition(":")[2]).parent
    (folder / "workspace.yaml").write_text("name: 'Tax: why'\nuser_named: true\n")
    shared.sync()
    assert about(shared, session)["title"] == "Tax: why"


@pytest.mark.parametrize("second", [(1, 300, 10), (2, 400, 20)], ids=["that run", "all runs"])
def test_copilots_reports_of_tokens_count_once(shared, second):
    def run(count, read, written):
        usage = {"inputTokens": read, "outputTokens": written}
        metrics = {"gpt": {"requests": {"count": count}, "usage": usage}}
        ends = [copilot_event("session.shutdown", modelMetrics=metrics) for _ in range(2)]
        return [copilot_event("assistant.message", content="so", outputTokens=10), *ends]

    assert shared.tokens(stored(shared, "copilot", run(1, 100, 10) + run(*second))) == (400, 20)


def test_vscode_replays_its_changes(shared):
    id = new_id()
    path, session = place(shared, "vscode", id), f"vscode:{id}"
    write(path.parent.with_name("workspace.json"), [{"folder": "file:///srv/my%20shop"}])
    for change in invented.vscode():
        write(path, [change], "ab")
        shared.sync()
    assert shared.thread(session, include_inactive=True) == ["why?", "so", "more", "here"]
    assert shared.rows(CALLS, session) == [("make", None, None, 2, "no"), EDIT]
    shown = shared.call("sessions.show", id=session)
    assert (shown["session"]["title"], shown["session"]["project_path"]) == ("Tax", "/srv/my shop")
    assert "more" in shared.call("sessions.raw", id=f"{session}:r2")["text"]


def test_a_vscode_prompt_does_not_give_away_an_excluded_call(alone):
    alone.configure('[sessions]\nexclude_projects = ["/srv/shop"]')
    id = new_id()
    path, session = place(alone, "vscode", id), f"vscode:{id}"
    write(path.parent.with_name("workspace.json"), [{"folder": "file:///srv/blog"}])
    write(path, invented.vscode())
    alone.sync()
    assert alone.thread(session)[0] == "why?" and alone.rows(CALLS, session) == []
    assert alone.refusal("sessions.raw", id=f"{session}:r1").code == "not_found"


def test_cursor(shared):
    session = stored(shared, "cursor", invented.cursor())
    assert shared.thread(session) == ["why?", "so"]
    assert shared.rows(CALLS, session) == [EDIT]
    found = about(shared, session)
    assert (found["project_path"], found["ended_at"]) == ("/srv/shop", TIME)


def test_cursors_project_is_found_on_the_disk(shared):
    project, id = shared.folder / "my.work/web-shop", new_id()
    project.mkdir(parents=True)
    slug = re.sub(r"[\W_]+", "-", str(project)).strip("-")
    write(
        shared.folder / f".cursor/projects/{slug}/agent-transcripts/{id}.jsonl",
        invented.cursor()[:1],
    )
    shared.sync()
    assert about(shared, id)["project_path"] == str(project)


def test_antigravity(shared):
    task = new_id()
    session = stored(shared, "antigravity", invented.antigravity(task=task))
    child = stored(shared, "antigravity", invented.antigravity(task)[:1])
    assert shared.thread(session) == ["why?", "Riga", "so"]
    assert shared.rows(CALLS, session) == [("make", None, None, 2, "no"), EDIT]
    assert shared.thread(session, agent=child) == [task]
    assert about(shared, session)["project_path"] == "/srv/shop"


@needs_samples
@pytest.mark.parametrize(
    ("source", "folder", "prompts", "calls"),
    [
        ("vscode", "copilot-chat", 2, 2),
        ("cursor", "cursor", 1, 10),
        ("antigravity", "antigravity", 5, 6),
    ],
)
def test_real_files(shared, source, folder, prompts, calls):
    path = place(shared, source, new_id())
    path.parent.mkdir(parents=True)
    shutil.copy(*SAMPLES.glob(f"more-transcripts/{folder}/*.jsonl"), path)
    shared.sync()
    ((session,),) = shared.rows("SELECT id FROM sessions WHERE jsonl_path = ?", str(path))
    shown = shared.call("sessions.show", id=session)["messages"]
    typed = [each["text"] for each in shown if each["role"] == "user"]
    assert (len(typed), sum(len(each["tool_calls"]) for each in shown)) == (prompts, calls)
    assert not any("<" in text for text in typed)
