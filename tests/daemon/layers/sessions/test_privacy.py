"""Exclusions, and what an agent may read of other projects' sessions."""

import pytest

from quired.layers.sessions.patterns import folder_patterns
from tests.support.invented import claude, claude_tool, new_id


@pytest.mark.parametrize(
    ("typed", "covered", "spared"),
    [
        ("~/clients/ac*", "/home/u/clients/acme/api", "/home/u/clients/beta"),
        ("clients/beta", "/home/u/clients/beta/src", "/home/u/clients/betamax"),
        ("./clients/beta/", "/home/u/clients/beta", "/home/u/beta"),
        ("$HOME/clients/gamma", "/home/u/clients/gamma", "/srv/home/u/clients/gamma"),
        ("${HOME}/clients/**", "/home/u/clients/a/b", "/home/u/shop"),
        ("**/secret-*", "/srv/secret-plan/src", "/srv/secret"),
        ("~/**/vault", "/home/u/a/b/vault", "/srv/vault"),
        (" Vault ", "/srv/vault", "/srv/vaults"),
        ("~/{acme, beta}", "/home/u/beta", "/home/u/gamma"),
        ("~/[old] work", "/home/u/[old] work", "/home/u/work"),
        ("~/My\\ Clients", "/home/u/My Clients/a", "/home/u/My"),
        ("caf\u00e9", "/srv/cafe\u0301", "/srv/cafe"),
        ("C:\\Users\\u\\clients", "c:/users/u/Clients/a", "D:\\Users\\u\\clients"),
    ],
)
def test_exclusions_take_what_people_type(monkeypatch, typed, covered, spared):
    monkeypatch.setenv("HOME", "/home/u")
    patterns = list(folder_patterns(typed))
    assert [any(each.covers(path) for each in patterns) for path in (covered, spared)] == [
        True,
        False,
    ]


@pytest.mark.parametrize("typed", ["$NOT_SET_ANYWHERE/acme", "!shop", "../acme"])
def test_a_pattern_that_could_exclude_nothing_is_refused(typed):
    with pytest.raises(ValueError, match=r"not set|not a folder"):
        list(folder_patterns(typed))


def test_what_a_session_does_in_an_excluded_folder_stays_out(alone):
    acme = alone.folder / "clients/acme"
    alone.claude([claude("user", "stored before", cwd=str(alone.folder / "clients/ace"))], "old")
    alone.configure('[sessions]\nexclude_projects = ["$HOME/clients/ac*"]')
    call, result = claude_tool("Read", {"file_path": f"{acme}/plan.md"}, "numbat")
    session = alone.claude(
        [claude("user", "before"), claude("user", "quokka", cwd=str(acme)), call]
    )
    alone.claude(
        [result, {"type": "ai-title", "aiTitle": "quokka"}, claude("user", "after")], session
    )
    assert alone.thread(session) == ["before", "after"]
    assert alone.traces_of("quokka") == alone.traces_of("numbat") == []
    assert alone.found("stored") == [] and alone.rows("SELECT id FROM sessions") == [(session,)]
    assert "clients/ace is excluded" in str(alone.call("store.doctor"))

    alone.configure("")
    alone.sync()
    assert alone.thread(session) == ["before", "quokka", "after"]
    assert alone.found("stored") == ["stored before"]


def test_a_raw_record_does_not_give_away_the_excluded_call_beside_a_thought(alone):
    alone.configure('[sessions]\nexclude_projects = ["/srv/vault"]')
    call, _ = claude_tool("Write", {"file_path": "/srv/vault/plan.md", "content": "numbat"}, "ok")
    call["message"]["content"].insert(0, {"type": "thinking", "thinking": "A plan comes first."})
    alone.claude([claude("user", "go on"), call])
    refusal = alone.refusal("sessions.raw", id=f"{call['uuid']}:thinking")
    assert "forgotten or excluded" in refusal.message


def test_an_agent_reads_only_the_sessions_of_its_project(dev):
    word, agent = f"w{new_id()[:8]}", {"caller": "agent"}
    theirs = claude("user", f"{word} theirs", cwd="/srv/client")
    other = dev.claude([theirs])
    own = dev.claude([claude("user", f"{word} ours", cwd=str(dev.cwd))])
    every_row = {"sql": "SELECT DISTINCT session_id FROM messages"}
    reads = {"search": {"query": word}, "context": {"query": word}, "sessions.sql": every_row}
    for method, params in (reads | {"sessions.list": {}, "sessions.usage": {}}).items():
        for wider in ({"all_projects": True}, {"project": "client"}, {"project": "/srv"}):
            assert "agents.all_projects" in dev.refusal(method, **params, **wider, **agent).message
    for view in ("project", "global"):
        assert dev.found(word, view=view, **agent) == [f"{word} ours"]
        assert dev.call("sessions.sql", view=view, **every_row, **agent)["rows"] == [
            {"session_id": own}
        ]
        assert "client" not in str(dev.call("sessions.overview", view=view, **agent))
        for method in ("sessions.context", "sessions.trace", "sessions.raw", "show"):
            assert dev.refusal(method, id=theirs["uuid"], view=view, **agent).code == "not_found"
        assert dev.refusal("sessions.show", id=other, view=view, **agent).code == "not_found"
    assert dev.found(word, cwd="/", **agent) == []
    assert dev.found(word, project=dev.cwd.name, **agent) == [f"{word} ours"]
    assert len(dev.found(word, all_projects=True)) == 2


def test_only_the_config_lets_agents_read_every_project(alone):
    alone.env["QUIRE_AGENTS_ALL_PROJECTS"] = "true"
    alone.claude([claude("user", "elsewhere")])
    assert alone.found("elsewhere", caller="agent") == []
    alone.configure("[agents]\nall_projects = true")
    assert alone.found("elsewhere", all_projects=True, caller="agent") == ["elsewhere"]
