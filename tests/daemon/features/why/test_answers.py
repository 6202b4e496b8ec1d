"""What `why` says of a line, a range, a file, a folder and a commit."""

import json

import pytest

from quired.features.why import talk
from tests.support.acting import code

OFFER = "Floats drift when summed. Shall I keep each fee in cents?"
REASON = "Each fee is computed once, because rounding twice loses a cent."


def test_yes_comes_with_the_proposal_and_the_reason(story):
    agent = story.agent("why are the nightly totals wrong").say(OFFER).ask("yes, let's do this")
    agent.say("Let me read the file.").say(REASON).write("fees.py", code("fee")).save()
    story.commit(
        f"Keep cents\n\nFloats drift.\n\nAgent-Session: {agent.id}\nSigned-off-by: A <a@b>"
    )

    origin = story.origin("fees.py", "fee_2")
    change = origin["change"]
    assert (origin["commit"]["subject"], origin["commit"]["body"]) == (
        "Keep cents",
        "Floats drift.",
    )
    assert (change["proposal"], change["reason"]) == (OFFER, REASON)
    assert change["earlier_prompt"] == "why are the nightly totals wrong"
    assert story.user.call("show", id=change["message_id"])
    labels = [line[:10].strip() for line in story.user.run("why", "fees.py:3").stdout.splitlines()]
    assert labels[1:] == [
        "Commit",
        "Message",
        "Session",
        "Earlier",
        "Proposal",
        "Request",
        "Reason",
        "Open",
    ]


def test_a_trailer_is_neither_shown_nor_followed(story):
    agent = story.agent("talk about the weather").say("It rains.").save()
    story.write("fees.py", code("fee"))
    commit = story.commit(f"Add fees\n\n    Entire-Checkpoint: {agent.id}\nSession: {agent.id}")

    for params in ({"commit": commit}, {"file": "fees.py", "line": 1}, {"file": "."}):
        assert agent.id not in json.dumps(story.user.call("why", **params))


def test_ranges_files_and_folders(story):
    agent = story.agent("add fees").write("src/fees.py", code("fee", 2)).commit("Add fees")
    agent.ask("add tolls").write("src/fees.py", code("fee", 2) + code("toll", 3))
    agent.commit("Add tolls").save()
    record = story.user.add("Tolls", sources=[{"file": "src/fees.py", "lines": [4, 5]}])

    def told(**params):
        why = story.user.call("why", **params)
        origins = [(each["lines"], each["change"]["prompt"]) for each in why["origins"]]
        return origins, len(why["records"])

    both = [([[3, 5]], "add tolls"), ([[1, 2]], "add fees")]
    assert told(file="src/fees.py") == told(file="src/fees.py", line=1, end_line=99) == (both, 1)
    assert told(file="src/fees.py", line=1, end_line=2) == (both[1:], 0)
    assert told(file="src") == ([([], "add tolls"), ([], "add fees")], 1)
    assert told(file="HEAD~1") == ([([], "add fees")], 1)
    unsaved = "# new\n" + code("fee", 2)
    assert told(file="src/fees.py", line=3, text=unsaved)[0] == [([[3, 3]], "add fees")]
    assert story.user.call("why", file="src", limit=1)["omitted_origins"] == 1
    assert "5 lines" in story.user.call("why", file="src/fees.py", line=9)["notices"][0]
    stretches = story.user.call("why.annotate", file="src/fees.py")["stretches"]
    assert [(each["lines"], each["records"]) for each in stretches] == [
        ([1, 2], []),
        ([3, 3], []),
        ([4, 5], [record["id"]]),
    ]
    assert "src/fees.py:3-4\nCommit" in story.user.run("why", "src/fees.py:3-4").stdout
    story.git("rm", "-q", "src/fees.py")
    assert told(file="src/fees.py")[0] == [([], "add tolls"), ([], "add fees")]


def test_commits_without_added_lines_and_merges(story):
    story.git("switch", "-qc", "side")
    story.agent("drop the import").edit("cart.py", "import decimal\n", "").save()
    removal = story.commit("Drop the import")
    renames = story.agent("rename it").run("git mv cart.py basket.py")
    renames.commit("Rename the cart").save()
    story.git("switch", "-q", "main")
    story.git("merge", "-q", "--no-ff", "-m", "Merge side", "side")

    assert story.behind(removal) == ["drop the import"]
    assert story.behind("side") == ["rename it"]
    assert story.behind("HEAD") == ["drop the import", "rename it"]


def test_a_review_just_before_a_commit_is_a_guess(story):
    story.agent("review the cart").run("nl cart.py").save()
    story.replace("cart.py", "RATE = 20", "RATE = 19")

    assert story.behind(story.commit("Correct the rate")) == ["review the cart?"]
    assert story.request("cart.py", "RATE = 19") is None


def test_odd_files_and_a_shallow_clone(story):
    name = 'a "b"\té.py'
    story.agent("odd name").write(name, code("odd").replace("\n", "\r\n")).save()
    (story.root / "logo.png").write_bytes(b"\x89PNG\0\n\1")
    story.write("empty.py", "")
    story.commit("Odd files")
    clone = story.user.folder / f"{story.root.name}-shallow"
    story.git("clone", "-q", "--depth=1", story.root.as_uri(), clone)

    assert story.request(name, "odd_2") == "odd name"
    for file in ("logo.png", "empty.py"):
        assert story.user.call("why", file=file)["origins"][0]["commit"]["subject"] == "Odd files"
    assert "shallow" in story.user.call("why", file="cart.py", line=1, cwd=str(clone))["notices"][0]


@pytest.mark.parametrize(
    ("request_", "answer", "accepts"),
    [
        ("yeah, let's do the auto fallback with error join", "Two ways.", True),
        ("2", "1. Retry\n2. Batch", True),
        ("the second", "Which one shall I take?", True),
        ("lint is failing", "Pushed.", False),
        ("ok, now add paging to the order list", "Shall I push?", False),
        ("yesterday's export lost all the coupons", "Done.", False),
    ],
)
def test_assent(request_, answer, accepts):
    assert talk.accepts(talk.turn_of(request_), answer) is accepts


def test_a_long_proposal_is_cut_to_the_option_that_was_picked():
    answer = (
        f"{'There are two ways. ' * 30}\n\n1. Retry the push.\n2. Send it in batches.\n\nWhich?"
    )

    assert talk.proposal("2", answer, set()) == "2. Send it in batches. … Which?"
    assert talk.proposal("yes", answer, set()).startswith("There are two ways.")


def test_a_link_a_partial_clone_and_a_project_without_git(story):
    user = story.user
    agent = story.agent("write the rules").write("AGENTS.md", code("rule")).save()
    (story.root / "CLAUDE.md").symlink_to("AGENTS.md")
    story.replace("cart.py", "RATE = 20", "RATE = 19")
    story.commit("Add the rules")
    origin = story.origin("CLAUDE.md", "rule_2")
    assert (origin["commit"]["subject"], origin["change"]["session_id"]) == (
        "Add the rules",
        agent.id,
    )

    partial = user.folder / f"{story.root.name}-partial"
    story.git("config", "uploadpack.allowFilter", "true")
    story.git("clone", "-q", "--filter=blob:none", story.root.as_uri(), partial)
    why = user.call("why", file="cart.py", line=1, cwd=str(partial))
    assert "cannot blame" in why["notices"][0]
    (origin, *_) = user.call("why", commit="HEAD", cwd=str(partial))["origins"]
    assert origin["commit"]["subject"] == "Add the rules"

    user.cwd = story.root = user.folder / f"{story.root.name}-plain"
    story.root.mkdir()
    user.run("init", "--project")
    story.agent("add fees").write("fees.py", code("fee")).save()
    assert story.request("fees.py", "fee_2") == "add fees"
    assert user.call("instructions.verify")["verified"]


def test_narration_is_no_reason(story):
    agent = story.agent("add the fees").say("Let me create the fee functions in the fees module.")
    agent.write("fees.py", code("fee")).save()
    story.commit("Add fees")
    assert story.origin("fees.py", "fee_2")["change"]["reason"] is None
