"""What is injected with a prompt, and before an edit."""

import time

from tests.harness import eventually
from tests.support.hosts import told

QUESTION = "why are invoice totals rounded once?"


def test_a_relevant_record_is_shown_once_in_a_conversation_and_counted(dev):
    record = dev.add("Invoice totals are rounded once", "Rounding each line loses cents.")
    assert "Rounding each line loses cents." in told(dev, "prompt", prompt=QUESTION)
    assert told(dev, "prompt", prompt=QUESTION) == ""
    assert "loses cents" in told(dev, "prompt", "another", prompt=QUESTION)
    [used] = dev.call("health")["most_accessed"]
    assert (used["id"], used["access_count"]) == (record["id"], 2)


def test_what_the_brief_told_is_not_repeated(dev):
    dev.add("Invoice totals are rounded once", kind="preference")
    assert "rounded once" in told(dev, "start")
    assert told(dev, "prompt", prompt=QUESTION) == ""


def test_an_answer_that_came_too_late_counts_as_unseen(dev):
    dev.add("Invoice totals are rounded once")
    told(dev, "prompt", prompt=QUESTION, deadline=time.time() - 1)
    assert "rounded once" in told(dev, "prompt", prompt=QUESTION)


def test_a_prompt_that_nothing_bears_on_gets_nothing(hybrid_user):
    user = hybrid_user
    user.repository()
    user.add("Invoice totals are rounded once", "Rounding each line of the page loses cents.")
    user.add("Deploys go through staging", "Run the smoke tests there first.")
    user.call("store.sync", wait=True)
    for prompt in ("make the login page button blue", "yes", "continue", "write a haiku", ""):
        assert told(user, "prompt", prompt=prompt) == ""
    text = told(user, "prompt", prompt="how do we round the total of an invoice?")
    assert "rounded once" in text and "staging" not in text


def test_a_conversation_hears_other_sessions_but_never_its_own(dev):
    answer = "Invoice totals are rounded once because lines lose cents, said {}."
    dev.claude_transcript(QUESTION, answer.format("yesterday"))
    dev.claude_transcript(QUESTION, answer.format("myself"), session=f"{dev.cwd.name}-own")
    dev.claude_transcript(QUESTION, answer.format("elsewhere"), cwd=dev.folder)
    dev.call("store.sync")
    text = told(dev, "prompt", prompt=QUESTION)
    assert "yesterday" in text
    assert not any(word in text for word in ("myself", "elsewhere", QUESTION))

    outside = told(dev, "prompt", "outside", prompt=QUESTION, cwd=str(dev.folder))
    assert "elsewhere" in outside and "yesterday" not in outside


def test_asking_to_be_reminded_is_a_question_and_no_request(dev):
    dev.claude_transcript(QUESTION, "Invoice totals are rounded once because lines lose cents.")
    dev.call("store.sync")
    assert "lose cents" in told(dev, "prompt", prompt=f"can you remind me {QUESTION}")


def test_before_an_edit_the_records_that_cite_the_file_are_shown(dev):
    for name in ("cart.py", "tax.py"):
        (dev.cwd / name).write_text("import money\nROUNDING = 'once'\n")
    dev.add("Round once", "Lines lose cents.", sources=[{"file": "cart.py", "lines": [2, 2]}])
    dev.add("Private", access="human", sources=[{"file": "cart.py"}])
    cart = str(dev.cwd / "cart.py")

    assert (
        told(dev, "before_tool", files=[str(dev.cwd / "tax.py"), "/etc/hostname", "new.py"]) == ""
    )
    text = told(dev, "before_tool", files=[cart])
    assert "cart.py:2-2] Round once: Lines lose cents." in text and "Private" not in text
    assert told(dev, "before_tool", files=[cart]) == ""

    (dev.cwd / "cart.py").write_text("import money\nROUNDING = 'each line'\n")
    assert "STALE] Round once" in told(dev, "before_tool", files=["cart.py"], subagent_id="helper")


def test_assent_and_chores_get_nothing_however_alike_the_past(dev):
    chores = ["yes", "commit", "commit and push", "can you create a PR?", "ja, bitte mach das"]
    for chore in chores:
        dev.claude_transcript(chore, f"About {chore}: the tax module keeps cents in one place.")
    dev.add("Commit messages are imperative")
    dev.call("store.sync")
    assert [told(dev, "prompt", chore, prompt=chore) for chore in chores] == [""] * len(chores)


def test_an_answer_comes_without_its_narration_and_its_claims_of_success(dev):
    reason = "Invoice totals are rounded once because each line would lose cents."
    dev.claude_transcript("Go", f"Done. All 12 tests pass. {reason} Let me run the linter.")
    dev.claude_transcript(
        "Go", "Committed and pushed: invoice totals are rounded once, hooks passed."
    )
    dev.call("store.sync")
    [line] = [each for each in told(dev, "prompt", prompt=QUESTION).split("\n") if "- [" in each]
    assert line.endswith(f"] {reason}")


def test_a_request_hears_of_a_name_that_is_new_to_its_conversation(dev):
    dev.claude_transcript("Go", "The helper roundInvoice drops half cents, which banks expect.")
    dev.claude_transcript("Open roundInvoice", "It is short.", session=f"{dev.cwd.name}-busy")
    dev.call("store.sync")
    assert "half cents" in told(dev, "prompt", prompt="rename roundInvoice")
    assert told(dev, "prompt", "busy", prompt="rename roundInvoice") == ""


def test_docs_answer_where_the_user_has_worked_and_instruction_files_never(dev):
    for name in ("design.md", "AGENTS.md"):
        (dev.cwd / name).write_text(
            f"Invoice totals are rounded once, as banks and {name} demand.\n"
        )
    dev.git("add", "."), dev.git("commit", "-qm", "Write")
    dev.call("store.sync")
    assert told(dev, "prompt", prompt=QUESTION) == ""
    dev.claude_transcript("Hello")
    dev.call("store.sync")
    text = eventually(lambda: told(dev, "prompt", prompt=QUESTION))
    assert "design.md" in text and "AGENTS.md" not in text
