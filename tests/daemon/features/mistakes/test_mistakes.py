"""`quire mistakes`."""

import pytest

from quire_protocol.methods.mistakes import Fix, Mistake
from quired.features.mistakes.blame import blamed, instruction_lines
from quired.features.mistakes.recurrence import RECENT_SESSIONS
from tests.support.invented import codex, new_id, write
from tests.support.mistakes import UNKNOWN, WRAPPED, after, before, listed, work

SIGNING = [
    ("git commit -m x", "error: gpg failed to sign the data", True),
    ("git commit --no-gpg-sign -m x", "[main 1a2b3c4] x", False),
]


def test_a_failure_of_two_sessions_is_listed_with_all_that_is_known(dev):
    (dev.cwd / "AGENTS.md").write_text("# Rules\n\nAlways put `wrap` before a command.\n")
    work(dev, *WRAPPED, *WRAPPED)
    assert listed(dev) == []
    work(dev, *WRAPPED)
    [mistake] = listed(dev)
    assert (mistake["error"], mistake["sessions"], mistake["failures"]) == (UNKNOWN, 2, 3)
    assert (mistake["command"], mistake["fix"]["command"]) == ("wrap bun run test", "bun run test")
    assert "wrap bun run test" in dev.call("show", id=mistake["message_id"])["text"]
    assert listed(dev, since=mistake["last_seen"]) == []

    printed = dev.run("mistakes").stdout
    assert "AGENTS.md:3" in printed and "Never put `wrap` before `bun`" in printed


def test_a_line_of_the_users_own_is_blamed_only_for_the_agent_that_loads_it(alone):
    alone.repository()
    work(alone, *WRAPPED), work(alone, *WRAPPED)
    rule = "Always put `wrap` before a command.\n"
    (alone.folder / ".gemini").mkdir()
    (alone.folder / ".gemini/GEMINI.md").write_text(rule)
    assert listed(alone)[0]["instruction"] is None
    (alone.folder / ".claude/CLAUDE.md").write_text("@WRAP.md\n")
    (alone.folder / ".claude/WRAP.md").write_text(rule)
    assert "~/.claude/WRAP.md:1" in alone.run("mistakes").stdout


def test_the_costliest_comes_first_and_agents_are_shown_no_hazard(dev):
    for _ in range(2):
        work(dev, *WRAPPED, SIGNING[0], ("gpg -K", "", False), SIGNING[0], SIGNING[1])
    signing, wrapped = listed(dev)
    assert (signing["wasted_calls"], wrapped["wasted_calls"]) == (4, 2)
    assert signing["fix"]["hazard"] == "skips a check"
    assert "gpg-sign" not in signing["suggestion"] + str(listed(dev, caller="agent"))
    brief = dev.call("brief")["text"]
    assert UNKNOWN in brief and "failed to sign" not in brief
    assert before(dev, "git commit -m y") == after(dev, *SIGNING[0][:2], failed=True) == ""


def test_what_passing_tests_print_in_any_session_is_no_mistake(dev):
    noise = "error: the database is locked"
    for _ in range(2):
        work(dev, ("make check", noise, True))
    assert len(listed(dev)) == 1
    work(dev, ("make check", f"{noise}\n12 passed", False))
    assert listed(dev) == []


def test_it_lapses_once_its_command_works_and_revives_when_it_is_met(dev):
    work(dev, *WRAPPED), work(dev, *WRAPPED)
    work(dev, WRAPPED[1]), work(dev, WRAPPED[1]), work(dev, ("wrap bun run lint", "", False))
    assert listed(dev)[0]["state"] == "live"
    work(dev, ("wrap bun run test", "3 pass", False))
    assert listed(dev)[0]["state"] == "lapsed"
    assert before(dev, "wrap bun run test") == ""
    work(dev, *WRAPPED)
    assert listed(dev)[0]["state"] == "live"


def test_it_lapses_after_many_sessions_without_it(dev):
    work(dev, *WRAPPED), work(dev, *WRAPPED)
    for _ in range(RECENT_SESSIONS - 1):
        work(dev, ("make", "", False))
    assert listed(dev)[0]["state"] == "live"
    work(dev, ("make", "", False))
    assert listed(dev)[0]["state"] == "lapsed"
    assert before(dev, "wrap bun run test") == ""


def test_a_person_dismisses_one_for_good(dev):
    work(dev, *WRAPPED), work(dev, *WRAPPED)
    id = listed(dev)[0]["id"]
    assert dev.refusal("mistakes.dismiss", id=id, caller="agent").code == "permission_denied"
    assert dev.refusal("mistakes.dismiss", id="nothing").code == "not_found"
    dev.run("mistakes", "--dismiss", id)
    work(dev, *WRAPPED)
    assert listed(dev) == []
    assert listed(dev, include_dismissed=True)[0]["state"] == "dismissed"
    assert before(dev, "wrap bun run test") == after(dev, *WRAPPED[0][:2]) == ""
    assert dev.call("mistakes.dismiss", id=id, undo=True)["state"] == "live"


def test_it_goes_with_its_sessions_and_stays_in_its_project(dev):
    failure = ("make", "bash: zebracorn: command not found", True)
    sessions = [work(dev, failure) for _ in range(2)]
    assert len(listed(dev)) == 1
    dev.repository(f"{dev.cwd.name}-other")
    assert listed(dev) == []
    for each in sessions:
        dev.call("sessions.forget", session=each)
    assert dev.traces_of("zebracorn") == []


def test_the_output_that_codex_polls_for_belongs_to_its_command(dev):
    def call(id, name, arguments, output):
        return [
            codex(
                "response_item", type="function_call", name=name, call_id=id, arguments=arguments
            ),
            codex("response_item", type="function_call_output", call_id=id, output=output),
        ]

    ending = "Process exited with code 1\nOutput:\nbind: operation not permitted"
    for thread in (new_id(), new_id()):
        records = [
            codex("session_meta", id=thread, cwd=str(dev.cwd)),
            *call("1", "exec_command", '{"cmd": "make"}', "Process running with session ID 7"),
            *call("2", "write_stdin", '{"session_id": 7}', ending),
        ]
        write(dev.folder / f".codex/sessions/rollout-2026-03-01T09-00-00-{thread}.jsonl", records)
    [mistake] = listed(dev)
    assert (mistake["command"], mistake["cause"]) == ("make", "denied")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Tests:\n```sh\n$ pytest -q  # quick\n```", 3),
        ("\ufeffIntro\r\nRun `pytest -q` before a commit.\r\n", 2),
        ("Run pytest -q before a commit.", 1),
        ("See @docs/rules.md", 2),
        ("The rules (@docs/rules.md#tests).", 2),
        ("To import them, write:\n```\n@docs/rules.md\n```", None),
        ("To import them, write `see @docs/rules.md`.", None),
        ("Never run `pytest -q`.", None),
        ("Use `uv run pytest -q`, since `pytest -q` fails.", None),
        ("```\n# Wrong\npytest -q\n```", None),
        ("We test with `pytest`, and lint with `ruff check`.", None),
    ],
)
def test_the_line_that_a_command_follows(tmp_path, text, line):
    (tmp_path / "CLAUDE.md").write_bytes(text.encode())
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/rules.md").write_text("# Rules\n- `pytest -q`\n")
    fields = dict.fromkeys(Mistake.__struct_fields__) | {"command": "pytest -q"}
    fields["fix"] = Fix(failed="pytest -q", command="uv run pytest -q", message_id="")
    found = blamed(Mistake(**fields), instruction_lines(tmp_path))
    assert (found and found.line) == line
