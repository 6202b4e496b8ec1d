"""Going through the inbox on a terminal, with one key for each decision."""

import os
import sys
import termios
import tty
from collections import Counter
from typing import Any

from quire.cli import output
from quire.cli.calls import call
from quire.cli.editor import edit_and_submit
from quire_protocol.errors import QuireError

_ACTIONS = {
    "replace": "Replaces",
    "archive": "Archives",
    "no_longer_valid": "Ends the validity of",
    "retract": "Retracts",
}
_OVERLAPS = {"key": "same key", "title": "same title", "meaning": "seems to say the same"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


def review_each(waiting: list[dict[str, Any]]) -> None:
    tally: Counter[str] = Counter()
    for number, first_seen in enumerate(waiting, 1):
        outcome = None
        # An earlier decision may have settled this one, or changed what it would replace.
        while outcome is None and (item := _as_it_is_now(first_seen["id"])):
            _print_card(item, f"{number} of {len(waiting)}")
            try:
                outcome = _decide(item)
            except QuireError as error:
                output.note(("error: ", "red"), error.message)
        if outcome == "quit":
            break
        if outcome:
            tally[outcome] += 1
    done = ", ".join(f"{times} {outcome}" for outcome, times in tally.items())
    output.note(f"\n{done or 'Nothing decided'}.")


def edit_in_editor(reference: str) -> Any:
    old = call("v1.records.get", id=reference)
    # An edit that changes nothing finds out, before any typing, whether this one is allowed.
    call("v1.records.edit", id=reference)
    return edit_and_submit(
        old["markdown"],
        lambda text: call("v1.records.edit", id=reference, markdown=text, digest=old["digest"]),
    )


def print_approved(approved: dict[str, Any]) -> None:
    output.row(approved["id"], approved["record"]["standing"])
    for replaced in approved["replaced"]:
        output.note(f"It replaces {replaced[-8:]}.")


def diff_spans(diff: str) -> list[tuple[str, str]]:
    """The lines of a unified diff, less the two that name its sides, each with its style."""
    return [(line, _DIFF_STYLES.get(line[:1], "")) for line in diff.split("\n")[2:]]


def _as_it_is_now(candidate_id: str) -> dict[str, Any] | None:
    return next(iter(call("v1.records.inbox", ids=[candidate_id])["candidates"]), None)


def _decide(item: dict[str, Any]) -> str | None:
    """Do what the user chooses. None means that the candidate is to be shown again."""
    choices = {"a": "approve", "r": "reject", "e": "edit", "s": "skip", "q": "quit"}
    if item["action"] == "replace":
        choices = {"a": "approve", "k": "keep both"} | choices
    output.note(("  ".join(f"[{key}]{word[1:]}" for key, word in choices.items()), "bold"), end=" ")
    key = _read_key(set(choices))
    output.note(choices[key])
    if key in "ak":
        seen = {"id": item["id"], "digest": item["digest"]}
        print_approved(call("v1.records.approve", **seen, keep_both=key == "k"))
        return "approved"
    if key == "r":
        output.row(call("v1.records.reject", id=item["id"])["id"], "rejected")
        return "rejected"
    if key == "e":
        edit_in_editor(item["id"])
        return None
    return "skipped" if key == "s" else "quit"


def _read_key(wanted: set[str]) -> str:
    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal, termios.TCSANOW)
    try:
        # Lower case only: the up arrow sends `ESC [ A`, which must not approve anything.
        while (key := os.read(terminal, 1).decode("latin-1")) not in wanted:
            if key in ("", "\x04"):
                return "q"
        return key
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, before)


def _print_card(item: dict[str, Any], position: str) -> None:
    record = item["record"]
    about = [item["kind"], item["scope"].partition(":")[0], f"{item['age_days']}d old", position]
    output.note("\n", (item["title"], "bold"))
    output.note((item["id"][-8:], "cyan"), (f"  {' · '.join(about)}", "dim"))
    if item["action"] == "add":
        output.note(("Adds a record.", "yellow"))
    elif not item["replaces"]:
        output.note(("The record that this is about is no longer active: reject it.", "yellow"))
    for old in item["replaces"]:
        why = f" ({_OVERLAPS[item['overlap']]})" if item["overlap"] else ""
        which = f"{'candidate ' if old['status'] == 'candidate' else ''}{old['id'][-8:]}"
        output.note((f"{_ACTIONS[item['action']]} {which}, “{old['title']}”{why}.", "yellow"))
    output.note()
    if item["diff"]:
        for line in diff_spans(item["diff"]):
            output.note(line)
    else:
        output.note(item["text"])
    if record["proposes"]:
        for old in item["replaces"]:
            output.note(("\nThe record says:\n", "dim"), old["body"])
    if notes := call("v1.show", id=item["id"])["notes"]:
        output.note("\n", ("\n".join(notes), "dim"))
    output.note()
