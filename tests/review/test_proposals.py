from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.review.actions import SOURCE, bodies, inbox, propose, record

TOKEN = "ghp_" + "a1B2c3D4" * 4


def test_an_agents_proposal_waits_outside_the_repository_until_it_is_approved(shop):
    shop.call("store.init", view="project", shared=True)
    proposal = propose(shop, "Prices", "Prices are whole cents.")
    assert (proposal["outcome"], proposal["status"]) == ("requires_approval", "candidate")
    assert not list(shop.cwd.rglob("*.md"))
    assert bodies(shop, all=True) == shop.titles("cents", all=True) == []

    shop.git("config", "user.name", "Reviewer")
    waiting = Path(record(shop, proposal["record_id"])["path"])
    approved = shop.call("records.approve", id=proposal["record_id"][-8:])["record"]
    assert Path(approved["path"]).parent == shop.cwd / ".quire/records"
    assert (approved["vouched_by"], approved["sources"]) == ("Reviewer", [SOURCE])
    assert shop.titles("cents", caller="agent") == ["Prices"]
    assert not waiting.exists() and inbox(shop) == []


def test_a_persons_proposal_is_accepted_unless_it_overlaps(shop):
    first = propose(shop, "Deploys", "Deploy on Tuesdays.", caller="human")
    second = propose(shop, "deploys ", "Ask the release channel first.", caller="human")
    assert (first["outcome"], first["status"]) == ("accepted", "active")
    assert (second["outcome"], second["status"]) == ("possible_overlap", "candidate")
    assert second["related_id"] == first["record_id"]


def test_a_duplicate_ignores_case_and_spacing_but_not_kind_and_writes_nothing(shop):
    stored = shop.add("Caf\u00e9", "Prices are whole cents.")
    again = propose(shop, "CAFE\u0301", "prices  are\nwhole cents.")
    assert (again["outcome"], again["related_id"]) == ("duplicate_of", stored["id"])
    assert inbox(shop) == []
    other = propose(shop, "Caf\u00e9", "Prices are whole cents.", kind="decision")
    assert other["outcome"] == "requires_approval"


def test_of_simultaneous_proposals_of_one_thing_only_one_is_kept(shop):
    with ThreadPoolExecutor(6) as pool:
        made = pool.map(lambda _: propose(shop, "Queue", "Jobs run in order."), range(6))
    assert sorted(each["outcome"] for each in made) == ["duplicate_of"] * 5 + ["requires_approval"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"sources": []}, "sources"),
        ({"sources": [{"kind": "conversation", "reference": " "}]}, "sources"),
        ({"title": " "}, "title"),
        ({"body": ""}, "body"),
        ({"kind": "rumour"}, "rumour"),
        ({"valid_from": "2030-01-01", "valid_to": "2020-01-01"}, "valid_to"),
    ],
)
def test_an_invalid_proposal_says_why_and_is_not_kept(shop, fields, cause):
    proposal = propose(shop, **{"title": "Prices", "body": "Cents."} | fields)
    assert proposal["outcome"] == "invalid" and cause in proposal["message"]
    assert inbox(shop) == []


def test_a_restatement_under_a_key_replaces_once_approved_and_keeps_the_labels(shop):
    old = shop.add("Editor", "Uses vim.", key="editor", tags=["tools"])
    new = propose(shop, "Text editing", "Has moved to helix.", key="Editor", kind="preference")
    assert (new["outcome"], new["related_id"]) == ("possible_overlap", old["id"])
    assert bodies(shop) == ["Uses vim."]

    (item,) = inbox(shop)
    assert (item["action"], item["overlap"]) == ("replace", "key")
    assert [each["id"] for each in item["replaces"]] == [item["possible_overlap_id"]] == [old["id"]]
    assert {"-Uses vim.", "+Has moved to helix.", " tags: tools"} <= set(item["diff"].split("\n"))
    assert shop.refusal("records.approve", id=item["id"], keep_both=True).code == "conflict"

    assert shop.call("records.approve", id=item["id"])["replaced"] == [old["id"]]
    assert bodies(shop, tags=["tools"]) == ["Has moved to helix."]
    assert record(shop, old["id"])["status"] == "superseded"


def test_a_key_has_one_active_holder_however_it_is_reached(shop):
    first = shop.add("Region", "eu-west", key="region")
    shop.call("records.archive", id=first["id"])
    second = shop.add("Region", "us-east", key="region")
    third = shop.add("Region", "ap-south", key="region")
    other = shop.add("Zone", "b")
    assert third["supersedes"] == [second["id"]]
    assert shop.refusal("records.restore", id=first["id"]).code == "conflict"
    assert shop.refusal("records.edit", id=other["id"], key="REGION").code == "conflict"
    assert bodies(shop) == ["ap-south", "b"]


def test_a_restatement_in_other_words_is_found_by_meaning(hybrid_user):
    user = hybrid_user
    user.repository()
    old = user.add("Test framework", "The team writes Python tests with pytest, not unittest.")
    user.add("Linting", "Python code is linted with ruff before each commit.")
    again = propose(
        user, "Testing tool", "For Python testing the team prefers pytest over unittest."
    )
    distinct = propose(user, "Python version", "The service needs Python 3.12 or later.")
    assert (again["outcome"], again["related_id"]) == ("possible_overlap", old["id"])
    assert distinct["outcome"] == "requires_approval"
    user.call("records.approve", id=again["record_id"])
    assert user.titles("pytest", mode="lexical") == ["Testing tool"]


def test_without_a_model_a_restatement_is_found_by_its_words_and_both_may_be_kept(shop):
    old = shop.add("Cache eviction", "The cache evicts the oldest entries first.")
    new = propose(shop, "Eviction", "First the cache evicts the oldest expired entries.")
    assert (new["outcome"], new["related_id"]) == ("possible_overlap", old["id"])
    assert shop.call("records.approve", id=new["record_id"], keep_both=True)["replaced"] == []
    assert len(bodies(shop)) == 2


def test_a_candidate_replaces_whatever_has_taken_its_targets_place(shop):
    old = shop.add("Port", "8000")
    one, two = (propose(shop, None, port, supersedes=old["id"]) for port in ("8001", "8002"))
    shop.call("records.approve", id=one["record_id"])
    assert "-8001" in inbox(shop)[0]["diff"].split("\n")
    assert shop.call("records.approve", id=two["record_id"])["replaced"] == [one["record_id"]]
    assert bodies(shop) == ["8002"]


@pytest.mark.parametrize("order", [(0, 1), (1,)])
def test_two_wordings_that_wait_together_never_both_become_active(shop, order):
    made = [propose(shop, "Port", body)["record_id"] for body in ("It is 8001.", "Use 8002.")]
    for position in order:
        shop.call("records.approve", id=made[position])
    assert (bodies(shop), inbox(shop)) == (["Use 8002."], [])


def test_what_was_rejected_or_retracted_is_not_proposed_again_by_an_agent(shop):
    cited = [{"session_id": "s", "message_start": "m1"}]
    first = propose(shop, "Fridays", "Builds fail on Fridays.", sources=cited)
    shop.call("records.reject", id=first["record_id"])
    shop.call("records.expire", id=shop.add("Moon", "It is cheese.")["id"], reason="retract")
    repeats = [
        propose(shop, "Flaky days", "builds fail on fridays.", kind="lesson"),
        propose(shop, "Fridays", "The week's end breaks CI.", sources=cited),
        propose(shop, "Moon", "It is cheese."),
    ]
    assert [each["outcome"] for each in repeats] == ["duplicate_of"] * 3
    assert propose(shop, "Fridays", "Nobody deploys on them.")["outcome"] == "requires_approval"
    assert propose(shop, "Moon", "It is cheese.", caller="human")["outcome"] == "accepted"


def test_an_update_must_change_something(shop):
    old = shop.add("Port", "8000")
    assert propose(shop, None, "8000", supersedes=old["id"])["outcome"] == "duplicate_of"
    tagged = [propose(shop, None, None, supersedes=old["id"], tags=["net"]) for _ in range(2)]
    assert [each["outcome"] for each in tagged] == ["requires_approval", "duplicate_of"]


def test_the_same_words_with_a_new_receipt_replace_a_stale_record(shop):
    code = shop.cwd / "rates.py"
    code.write_text("VAT = 19\n")
    fact = {"title": "VAT", "body": "It is set in rates.py.", "sources": [{"file": str(code)}]}
    shop.add(**fact)
    assert propose(shop, **fact)["outcome"] == "duplicate_of"
    code.write_text("VAT = 21\n")
    assert shop.call("search", query="VAT")["hits"][0]["receipt_state"] == "stale"
    renewal = propose(shop, **fact)
    assert propose(shop, **fact)["record_id"] == renewal["record_id"]
    shop.call("records.approve", id=renewal["record_id"])
    (hit,) = shop.call("search", query="VAT")["hits"]
    assert (hit["receipt_state"], hit["sources"][0]["file"]) == ("fresh", "rates.py")


def test_a_candidate_can_be_edited_and_what_was_not_seen_is_not_approved(shop):
    propose(shop, "Prices", "Prices are dollars.")
    (seen,) = inbox(shop)
    edited = shop.call("records.edit", id=seen["id"], digest=seen["digest"], body="Cents.")
    assert edited["status"] == "candidate"
    assert shop.refusal("records.approve", id=seen["id"], digest=seen["digest"]).code == "conflict"
    shop.call("records.approve", id=seen["id"], digest=inbox(shop)[0]["digest"])
    assert bodies(shop) == ["Cents."]


def test_the_inbox_filters(shop):
    shop.add("Port", "8000")
    propose(shop, "Port", "Now 9000.")
    aged = propose(shop, "Release", "Tag it.", kind="procedure", sources=[{"reference": "T-7"}])
    path = Path(record(shop, aged["record_id"])["path"])
    path.write_text(path.read_text().replace('created_at = "2', 'created_at = "1'))

    def titles(**filters):
        return [each["title"] for each in inbox(shop, **filters)]

    assert titles() == titles(scopes=["project"]) == ["Release", "Port"]
    assert titles(min_age_days=7) == titles(kinds=["procedure"]) == ["Release"]
    assert titles(source="t-7") == ["Release"]
    assert titles(source="conversation") == titles(possible_overlap=True) == ["Port"]
    assert titles(scopes=["global"]) == []


def test_a_secret_is_refused_on_every_path_and_never_echoed(shop):
    old = shop.add("Port", "8000")
    attempts = [
        ("records.propose", {"title": "Token", "body": TOKEN, "sources": [SOURCE]}),
        ("records.propose", {"supersedes": old["id"], "sources": [{"reference": TOKEN}]}),
        ("records.propose_archive", {"id": old["id"], "note": TOKEN}),
        ("records.expire", {"id": old["id"], "reason": "retract", "note": TOKEN}),
    ]
    for method, params in attempts:
        refusal = shop.refusal(method, caller="agent", **params)
        assert refusal.code == "secret_detected" and TOKEN[6:] not in refusal.message
    assert inbox(shop) == []


def test_a_home_path_in_a_source_becomes_relative(shop):
    sources = [{"reference": f"{shop.folder}/notes/a.txt"}, {"reference": f"{shop.cwd}/docs/b.md"}]
    stored = record(shop, propose(shop, "Notes", "Read them.", sources=sources)["record_id"])
    assert [each["reference"] for each in stored["sources"]] == ["~/notes/a.txt", "docs/b.md"]


def test_review_is_off_only_where_the_users_config_says(user):
    user.configure('[stores.projects."~/free"]\nreview = "off"\n')
    strict = user.repository("strict")
    user.env["QUIRE_STORES_PROJECTS"] = f'{{"{strict}" = {{review = "off"}}}}'
    user.call("store.init", view="project")
    with (strict / ".quire/store.toml").open("a") as manifest:
        manifest.write('review = "off"\n')
    assert propose(user, "Port", "8000")["outcome"] == "requires_approval"

    user.repository("free")
    assert propose(user, "Shell", "zsh", scopes=["global"])["outcome"] == "requires_approval"
    first = propose(user, "Port", "8000", key="port")
    second = propose(user, "Listening", "9000", key="port")
    assert (first["outcome"], second["outcome"]) == ("accepted", "accepted")
    assert second["related_id"] == first["record_id"]
    assert record(user, second["record_id"])["vouched_by"] is None
    # A guess still waits, and so does a change to what agents cannot see.
    assert propose(user, "Listening", "On every interface.")["outcome"] == "possible_overlap"
    user.add("Salary", "private", key="pay", access="human")
    hidden = propose(user, "Pay", "guessed", key="pay")
    assert (hidden["outcome"], hidden["related_id"]) == ("requires_approval", None)
    archived = user.call("records.propose_archive", id=second["record_id"], caller="agent")
    assert (archived["status"], bodies(user)) == ("archived", ["private"])


def test_candidates_follow_a_clone_into_its_project_once_it_is_trusted(shop):
    shop.call("store.init", view="project", shared=True)
    shop.git("add", ".")
    shop.git("commit", "-qm", "Share memory")
    shop.git("clone", "-q", ".", clone := shop.folder / f"{shop.cwd.name}-clone")
    propose(shop, "Port", "8000", cwd=str(clone))
    assert inbox(shop) == []
    shop.call("store.init", view="project", cwd=str(clone))
    assert [each["title"] for each in inbox(shop, cwd=str(clone))] == ["Port"]
