"""Writing records, by command and by hand."""

import os
import re
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from quire_protocol import limits
from tests.harness import SAMPLES, eventually, needs_samples

ID = "0195aaaa-0000-7000-8000-000000000001"
CLEAN = f"""+++
id = "{ID}"
title = "Prices are in cents"
kind = "fact"
created_at = "2026-03-01T09:30:00Z"
+++

Never store a price as a float.
"""


@pytest.fixture
def records(dev):
    """The records folder of a store inside the user's repository."""
    return Path(dev.call("store.init", shared=True)["root"]) / "records"


def listed(user, **params):
    return [each["title"] for each in user.call("records.list", **params)["records"]]


def editor(user, code):
    """An $EDITOR that runs `code` with the file as `path` and its content as `text`."""
    script = user.folder / "editor.py"
    script.write_text(
        f"import pathlib, sys\npath = pathlib.Path(sys.argv[1])\ntext = path.read_text()\n{code}"
    )
    return {"EDITOR": f"{sys.executable} {script}", "TMPDIR": str(user.cwd)}


def test_the_lifecycle_by_command(dev):
    added = dev.run(
        "add", "--title", "Deploy", "--kind", "Procedure", "--body", "-", input="By hand."
    )
    old = added.stdout.split()[0]
    assert dev.run("show", old[-8:]).stdout.endswith("+++\n\nBy hand.\n")
    new = dev.json("supersede", old[-8:], "--body", "By pipeline.")
    assert (new["supersedes"], new["kind"]) == ([old], "procedure")
    assert "superseded" in dev.run("edit", old, "--body", "No", status=1).stderr
    assert dev.run("archive", new["id"]).stdout == f"{new['id']}\tarchived\n"
    assert dev.titles("deploy") == [] and dev.titles("deploy", all=True) == ["Deploy"] * 2
    assert [row.split("\t")[1] for row in dev.run("list", "--all").stdout.splitlines()] == [
        "superseded",
        "archived",
    ]
    dev.run("restore", new["id"])
    dev.run("forget", new["id"], status=2)
    dev.run("forget", new["id"], "--destroy", status=2)
    dev.run("forget", new["id"], "--destroy", terminal=True, input="n\n", status=1)
    dev.run("forget", new["id"], "--destroy", "--yes")
    assert not Path(new["path"]).exists() and dev.titles("pipeline", all=True) == []


def test_an_ambiguous_short_id_lists_the_matches(dev, records):
    twin = ID.replace("aaaa", "bbbb")
    (records / "a.md").write_text(CLEAN)
    (records / "b.md").write_text(CLEAN.replace(ID, twin))
    dev.call("store.sync")
    error = dev.refusal("records.get", id=ID[-8:])
    assert error.code == "conflict" and ID in error.message and twin in error.message


@pytest.mark.slow
def test_eight_processes_lose_no_write(dev):
    script = (
        "import sys; from quire.connection import Connection; daemon = Connection(caller='human')\n"
        "for n in range(25): daemon.call('v1.records.add', title='Same', body=f'{sys.argv[1]} {n}')"
    )
    writers = [
        subprocess.Popen([sys.executable, "-c", script, str(n)], env=dev.env, cwd=dev.cwd)
        for n in range(8)
    ]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len({each["body"] for each in dev.call("records.list")["records"]}) == 200


def test_add_and_edit_in_the_editor(dev):
    env = editor(dev, "path.write_text(text + 'Typed.\\n')")
    record = dev.json("add", "--title", "Draft", terminal=True, env=env)
    assert dev.json("edit", record["id"], terminal=True, env=env)["body"] == "Typed.\nTyped."
    assert "terminal" in dev.run("edit", record["id"], env=env, status=2).stderr
    assert list(dev.cwd.glob("*.md")) == []


@pytest.mark.parametrize(
    ("code", "cause", "on_disk"),
    [
        ("path.write_text(text.replace('\"fact\"', 'fact') + 'Mine.')", "line 5", "Old.\n"),
        (
            "path.write_text(text + 'Mine.'); open(FILE, 'a').write('Theirs.')",
            "has changed",
            "Theirs.",
        ),
    ],
)
def test_a_refused_edit_keeps_both_texts(dev, code, cause, on_disk):
    record = dev.add("Draft", "Old.")
    env = editor(dev, code.replace("FILE", repr(record["path"])))
    shown = dev.run("edit", record["id"], terminal=True, input="n\n", env=env, status=1).stderr
    assert cause in shown and Path(record["path"]).read_text().endswith(on_disk)
    assert Path(re.search(r"kept in (\S+\.md)", shown)[1]).read_text().endswith("Mine.")


def test_comments_and_unknown_keys_survive_a_rewrite(dev, records):
    extra = '# in March\nowner = "payments"\n[[sources]]\nreference = "a"\nweight = 2\n+++\n\n'
    (records / "a.md").write_text(CLEAN.replace("+++\n\n", extra))
    dev.call("store.sync")
    dev.call("records.edit", id=ID, tags=["money"])
    assert dev.call("records.archive", id=ID)["tags"] == ["money"]
    text = (records / "a.md").read_text()
    assert all(kept in text for kept in ("# in March", 'owner = "payments"', "weight = 2"))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace('"fact"', '"FACT"').replace(ID, ID.upper()).encode(),
        CLEAN.replace('"2026-03-01T09:30:00Z"', "2026-03-01 10:30:00+01:00").encode(),
        CLEAN.replace("+++\n\n", "+++  \n").rstrip().encode(),
    ],
    ids=["bom", "utf-16", "crlf", "case", "native-date", "spacing"],
)
def test_a_record_reads_the_same_however_it_was_saved(dev, records, saved):
    readings = []
    for data in (CLEAN.encode(), saved):
        (records / "a.md").write_bytes(data)
        assert dev.call("store.sync")["problems"] == []
        readings.append(dev.call("records.get", id=ID)["record"])
    assert readings[0] == readings[1]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN.replace('"fact"', '"rumour"'), 4, "rumour"),
        (CLEAN.replace('"fact"', "fact"), 4, "not TOML"),
        (CLEAN.replace("title", "name"), 1, "`title` is required"),
        (CLEAN.replace("2026-03-01T09:30:00Z", "01/03/2026"), 5, "01/03/2026"),
        (CLEAN.replace("kind", "tags = 3\nkind"), 4, "tags"),
        (CLEAN.replace("kind", "format_version = 2\nkind"), 4, "format_version"),
        (CLEAN + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n", 9, "merge conflict"),
        ("Just a note.", 1, "knowledge/"),
        (CLEAN + "x" * limits.RECORD_BYTES, 1, "bytes"),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_a_broken_file_is_reported_and_the_rest_work(dev, records, text, line, cause):
    dev.add("Sound")
    (records / "broken.md").write_text(text)
    (problem,) = dev.call("store.sync")["problems"]
    assert (problem["path"], problem["line"]) == (str(records / "broken.md"), line)
    assert cause in problem["cause"] and dev.titles("sound") == ["Sound"]


def test_doctor_names_a_broken_file_and_repair_leaves_it_alone(dev, records):
    (records / "broken.md").write_text("+++\n")
    leftover = records / ".x.quire-tmp"
    leftover.write_text("half")
    os.utime(leftover, (0, 0))
    assert dev.json("gc", "--dry-run")["files"] == [str(leftover)] and leftover.exists()
    assert "broken.md:1" in dev.run("doctor", "--repair", status=1).stdout
    assert (records / "broken.md").read_text() == "+++\n" and not leftover.exists()
    (records / "broken.md").unlink()
    assert "Healthy" in dev.run("doctor").stdout


def test_gc_finds_a_leftover_among_the_private_files_of_a_shared_store(dev):
    dev.run("init", "--shared")
    leftover = Path(dev.add("Salaries", access="human")["path"]).with_name(".x.quire-tmp")
    assert leftover.is_relative_to(dev.home)
    leftover.write_text("half")
    os.utime(leftover, (0, 0))
    assert dev.json("gc")["files"] == [str(leftover)] and not leftover.exists()


def test_a_copied_file_takes_over_when_the_original_goes(dev, records):
    original = Path(dev.add("Twin")["path"])
    shutil.copy(original, records / "a-copy.md")
    (problem,) = dev.call("store.sync")["problems"]
    assert problem["path"].endswith("a-copy.md") and original.name in problem["cause"]
    original.unlink()
    assert dev.call("store.sync")["problems"] == [] and listed(dev) == ["Twin"]


def test_the_watcher_follows_hand_edits_and_git(dev, records):
    (records / "a.md").write_text(CLEAN)
    eventually(lambda: dev.titles("float"))
    dev.git("add", ".")
    dev.git("commit", "-qm", "Cents")
    (records / "a.md~").write_text(CLEAN.replace("float", "double"))
    (records / "a.md~").replace(records / "a.md")
    eventually(lambda: dev.titles("double"))
    (records / "money").mkdir()
    (records / "a.md").rename(records / "money/b.md")
    eventually(lambda: dev.call("records.get", id=ID)["record"]["path"].endswith("money/b.md"))
    shutil.rmtree(records)
    eventually(lambda: dev.call("store.status")["counts"]["active"] == 0)
    dev.git("checkout", ".")
    eventually(lambda: dev.titles("float"))


def test_a_read_never_returns_a_text_that_has_just_changed(dev):
    path = Path(dev.add("Port", "It is 8080.")["path"])
    path.write_text(path.read_text().replace("8080", "9090"))
    assert [hit["excerpt"] for hit in dev.call("search", query="port")["hits"]] == ["It is 9090."]


def test_plain_notes_are_indexed_as_they_are(dev, records):
    note = records.with_name("knowledge") / "known-errors.md"
    note.write_text("# Known errors\n\nEADDRINUSE means that a second server is running.\n")
    assert dev.call("store.sync")["problems"] == []
    (hit,) = dev.call("search", query="EADDRINUSE")["hits"]
    assert (hit["title"], hit["kind"]) == ("Known errors", "knowledge")
    assert dev.run("show", hit["id"]).stdout == note.read_text()


def test_an_agent_is_kept_from_what_is_for_people(dev):
    record = dev.add("Salaries", access="human")
    assert dev.titles("salaries") == ["Salaries"] and dev.titles("salaries", caller="agent") == []
    assert dev.invoke("get", id=record["id"])["error"]["code"] == "not_found"
    dev.run("add", "--title", "Mine", env={"QUIRE_CALLER": "agent"}, status=None)
    assert listed(dev) == ["Salaries"]


def test_stored_text_cannot_drive_the_terminal(dev):
    record = dev.add("[red]Alarm \x1b]0;owned\x07", "Ring \x1b[2J\x9b2J twice")
    for command in (["search", "alarm"], ["show", record["id"]], ["list"], ["list", "--json"]):
        shown = dev.run(*command).stdout
        assert "[red]Alarm" in shown and not {"\x1b", "\x9b", "\x07"} & set(shown)


def test_an_empty_result_says_how_to_widen_it(dev):
    done = dev.run("search", str(uuid.uuid4()))
    assert done.stdout == "" and dev.cwd.name in done.stderr and "--all-projects" in done.stderr


@needs_samples
def test_the_real_stormbuffer_records_are_listed_and_found(dev, records):
    shutil.copytree(
        SAMPLES / "stores/stormbuffer/project-store/records", records, dirs_exist_ok=True
    )
    records.chmod(0o700)
    assert dev.call("store.sync")["problems"] == []
    assert (len(listed(dev)), len(listed(dev, all=True))) == (11, 12)
    assert all(dev.titles(title)[0] == title for title in listed(dev))
