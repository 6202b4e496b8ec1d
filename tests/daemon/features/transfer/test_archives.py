import json
from pathlib import Path

import pytest

from tests.harness import User
from tests.support import foreign
from tests.support.foreign import RECORD_ID, record


def archive(user, *texts, **more):
    entries = [{"path": f"records/{n}.md", "markdown": text} for n, text in enumerate(texts)]
    scope = user.call("store.root")["scope"]
    content = {"format": "quire", "format_version": 1, "source_scope": scope, "records": entries}
    return str(foreign.write(user.cwd, {"archive.json": content | more}) / "archive.json")


def bodies(user):
    found = user.call("records.list", all=True, view="local")["records"]
    return {each["id"]: each["body"] for each in found}


def content(user):
    return json.loads(user.call("archives.export")["text"]) | {"source_scope": None}


def test_export_import_export_gives_the_same_content(dev, tmp_path):
    for make in foreign.STORES:
        dev.call(
            "archives.import", path=str(make(tmp_path / "in")), on_scope="remap", on_id="remap"
        )
    first = dev.add("Changing", "one", sources=[{"reference": "a talk"}])
    dev.call("records.edit", id=first["id"], body="two")
    dev.call("records.supersede", id=first["id"], body="three")
    Path(dev.add("Vanished")["path"]).unlink()
    dev.call("graph.rm", names=["Shop"])
    foreign.write(Path(dev.call("store.root")["root"]), {"knowledge/sub/é.md": "# Note\n"})
    dev.run("export", "out.json")
    assert "sound" in dev.run("verify-export", "out.json").stdout
    assert "exists" in dev.run("export", "out.json", status=1).stderr
    exported = content(dev)
    assert [
        len(each["versions"]) for each in exported["records"] if first["id"] in each["path"]
    ] == [3]

    other = User(tmp_path)
    other.cwd = dev.cwd
    try:
        other.run("import", "-", input=dev.run("export").stdout)
        assert content(other) == exported
    finally:
        other.stop()


def test_each_collision_needs_its_policy(dev):
    dev.call(
        "archives.import", path=archive(dev, record(1, "A", "a"), record(2, "B", "b", key="k"))
    )
    before = content(dev)
    cases = {
        "identical": ("on_existing", [record(1, "A", "a")], {}),
        "id": ("on_id", [record(1, "A", "changed")], {}),
        "equivalent": ("on_existing", [record(3, "a", " A ")], {}),
        "key": ("on_existing", [record(3, "C", "c", key="k")], {}),
        "scope": ("on_scope", [record(3, "C", "c")], {"source_scope": "global"}),
    }
    for collision, (policy, texts, more) in cases.items():
        graph = {"entities": [{"name": "new", "type": "thing"}]}
        path = archive(dev, *texts, record(9, "New", "z"), graph=graph, **more)
        row = dev.call("archives.import", path=path, dry_run=True)["placements"][0]
        assert (row["collision"], row["action"]) == (collision, "blocked")
        for chosen in ({}, {policy: "fail"}):
            refusal = dev.refusal("archives.import", path=path, **chosen)
            assert refusal.code == "conflict" and policy.replace("_", "-") in refusal.message
        path = archive(dev, *texts, **more)
        assert dev.call("archives.import", path=path, **{policy: "skip"})["skipped"] == 1
        assert content(dev) == before


def test_a_key_in_another_letter_case_is_the_same_key(dev):
    held = dev.add("Deploys", key="Deploy  day")
    path = archive(dev, record(1, "C", "c", key="deploy Day"))
    (row,) = dev.call("archives.import", path=path, dry_run=True)["placements"]
    assert (row["collision"], row["equivalent_record_id"]) == ("key", held["id"])


def test_overwriting_keeps_the_id_and_the_former_version(dev):
    dev.call("archives.import", path=archive(dev, record(1, "A", "a"), record(2, "B", "b")))
    path = archive(dev, record(1, "A", "changed"), record(3, "B", "B"))
    report = dev.json("import", path, "--on-id", "overwrite", "--on-existing", "overwrite")
    assert (report["imported"], report["overwritten"]) == (2, 2)
    assert bodies(dev) == {RECORD_ID.format(1): "changed", RECORD_ID.format(2): "B"}
    assert len(dev.call("records.log", id=RECORD_ID.format(1))["versions"]) == 2


def test_links_follow_a_remapped_id_and_a_repeat_adds_nothing(dev):
    dev.call("archives.import", path=archive(dev, record(1, "A", "ours")))
    theirs = record(1, "A", "theirs", status="superseded")
    path = archive(dev, theirs, record(2, "A", "newer", supersedes=[RECORD_ID.format(1)]))
    preview = dev.run("import", path, "--dry-run", "--on-id", "remap").stdout
    first, second = dev.call("archives.import", path=path, on_id="remap")["placements"]
    assert first["destination"] in preview and Path(first["destination"]).exists()
    assert bodies(dev)[first["target_id"]] == "theirs" and bodies(dev)[first["source_id"]] == "ours"
    successor = dev.call("records.get", id=second["target_id"])["record"]
    assert successor["supersedes"] == [first["target_id"]]
    assert (
        dev.call("archives.import", path=path, on_id="remap", on_existing="skip")["imported"] == 0
    )


def test_a_path_in_an_archive_is_no_destination(dev):
    entries = [{"path": "store.toml", "markdown": record(1, "../../Title", "a")}]
    (row,) = dev.call("archives.import", path=archive(dev, records=entries))["placements"]
    assert row["destination"] == f"{dev.call('store.root')['root']}/records/title-00000001.md"


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("path_denied", {"records": [{"path": "../x.md", "markdown": record(2, "B")}]}),
        ("path_denied", {"notes": [{"path": "/tmp/x.md", "markdown": "x"}]}),
        ("invalid_record", {"notes": [{"path": ".git/config", "markdown": "x"}]}),
        ("invalid_record", {"records": [{"path": "a", "markdown": record(2, "B")}] * 2}),
        ("invalid_record", {"records": [{"path": "a", "markdown": "no header"}]}),
        ("invalid_request", {"graph": {"entities": [{"name": "a", "type": "b", "known_to": "x"}]}}),
        ("invalid_request", {"graph": {"entities": [{}]}}),
        ("unsupported_version", {"format_version": 2}),
    ],
)
def test_one_fault_fails_the_whole_archive(dev, code, change):
    before = content(dev)
    path = archive(dev, record(1, "Sound"), **change)
    for method in ("archives.verify", "archives.import"):
        assert dev.refusal(method, path=path).code == code
    assert content(dev) == before


def test_a_file_that_cannot_be_written_undoes_the_graph_too(dev):
    foreign.write(Path(dev.call("store.root")["root"]), {"knowledge/sub": "not a folder"})
    before = content(dev)
    notes, graph = (
        [{"path": "sub/a.md", "markdown": "x"}],
        {"entities": [{"name": "a", "type": "b"}]},
    )
    path = archive(dev, record(1, "Sound"), notes=notes, graph=graph)
    assert dev.refusal("archives.import", path=path).code == "unavailable"
    assert content(dev) == before


def test_agents_may_not_move_memory(dev):
    for method in ("archives.export", "archives.import", "archives.verify", "backups.restore"):
        assert dev.refusal(method, path="/x", caller="agent").code == "permission_denied"
