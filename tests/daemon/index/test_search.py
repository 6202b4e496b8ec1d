import json
import math
import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


def talk(user, *texts, when=None, **options):
    path = user.claude_transcript(*texts, **options)
    if when:
        stamp = json.dumps(f"{when:%Y-%m-%dT%H:%M:%S}.000Z")
        path.write_text(re.sub(r'(?<="timestamp": )"[^"]*"', stamp, path.read_text()))
    return path


def sync(user):
    user.call("store.sync", wait=True)


def hits(user, query, **params):
    return user.call("search", query=query, **params)["hits"]


def excerpts(user, query, **params):
    return [hit["excerpt"] for hit in hits(user, query, **params)]


def blocks(user, query, **params):
    return [block["title"] for block in user.call("context", query=query, **params)["blocks"]]


# Each decoy has the same words as the exact string, and more often.
EXACT = {
    "src/lib/i18n.ts": "The src and lib folders: i18n in ts, lib i18n, src ts.",
    "DEC-0054": "In Dec we closed 0054 tickets. Dec 0054 was busy.",
    "@scope/pkg": "The scope of the pkg: scope pkg, pkg scope.",
    "c++": "Plan C is written in C, with C headers.",
    "don't": "Don wears a T shirt. Don T.",
    'say "hi': "Say hi, say hi again.",
    "TODO:": "A todo list of todo items.",
    "AND": "Salt and pepper and oil and vinegar.",
    "-x": "The x axis: x over x.",
}


@pytest.mark.parametrize("mode", ["lexical", "hybrid"])
def test_an_exact_string_ranks_first(hybrid, mode):
    for number, (string, decoy) in enumerate(EXACT.items()):
        hybrid.add(f"Decoy {number}", decoy)
        hybrid.add(f"Wanted {number}", f"Somebody once wrote {string} into a long, dull note.")
    sync(hybrid)
    firsts = [hybrid.titles(string, mode=mode)[0] for string in EXACT]
    assert firsts == [f"Wanted {number}" for number in range(len(EXACT))]


def test_any_text_is_a_query(hybrid):
    hybrid.add("Deploy", "Run the script.")
    syntax = st.sampled_from([*"\"'*^:(){}-+\\\0%_", " NEAR ", " NOT ", "deploy", "2024-13", "语"])

    @settings(max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(syntax | st.text(max_size=4), max_size=6).map("".join))
    def search(query):
        assert hybrid.call("search", query=query)["retrieval_mode"] == "hybrid"

    search()
    assert hits(hybrid, "") == hits(hybrid, " \n") == []
    assert hybrid.titles("deploy " + " ".join(f"w{n}" for n in range(20_000))) == ["Deploy"]


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("Call getUserById here.", "get_user_by_id"),
        ("Call get_user_by_id here.", "getUserById"),
        ("The HTTPServer class.", "http server"),
        ("我们决定使用缓存来提高速度", "缓存"),
        ("设定ファイルはRedisに保存します", "redis"),
        ("Meet at the café.", "cafe"),
        ("Meet at the cafe.", "cafe\u0301"),
        ("Ключ хранится в Сейфе.", "сейфе"),
        ("यह परियोजना पुरानी है", "परियोजना"),
        ("Backups are encrypted.", "how do we encrypt a backup on zanzibar?"),
        ("We run Kubernetes.", "kuber"),
    ],
)
def test_found_by_keyword_alone(dev, written, asked):
    dev.add("Other", "Nothing of note, 速度 aside.")
    dev.add("Wanted", written)
    assert dev.titles(asked) == ["Wanted"]


def test_a_title_alias_or_file_name_finds_its_record_outright(dev):
    wanted = dev.add("Release", "Tag it.", aliases=["Ship It"])
    dev.add("Release notes", "Release, release: ship it, ship it, then release.")
    file_name = wanted["path"].rpartition("/")[2]
    for query, reason in [("release", "title"), ("ship  it", "alias"), (file_name, "filename")]:
        first = hits(dev, query)[0]
        assert (first["id"], first["lexical_match_reason"]) == (wanted["id"], f"exact_{reason}")


def test_the_project_wins_a_tie_but_not_against_a_better_global_record(user):
    user.repository()
    user.add("Global", "Quokkas need water.", view="global")
    user.add("Local", "Quokkas need shade.")
    assert user.titles("quokkas") == ["Local", "Global"]
    assert user.titles("water for quokkas") == ["Global", "Local"]


def test_a_stale_record_gives_up_its_place(dev):
    for name in "ab":
        (dev.cwd / f"{name}.py").write_text(f"{name} = 1\n")
        dev.add(f"Note {name}", "Retries stop at five.", sources=[{"file": f"{name}.py"}])
    assert dev.titles("retries", limit=1) == ["Note a"]
    (dev.cwd / "a.py").write_text("changed = True\n")
    assert dev.titles("retries", limit=1) == ["Note b"]
    assert "penalty:stale" in hits(dev, "retries")[1]["match_reasons"]


def test_a_small_project_is_not_crowded_out_by_a_large_one(hybrid):
    talk(hybrid, *(f"The cache expired, time {n}." for n in range(400)), cwd="/elsewhere")
    talk(hybrid, "A long remark, which only in passing mentions that some cache has expired.")
    sync(hybrid)
    for mode in ("lexical", "semantic", "hybrid"):
        (only,) = excerpts(hybrid, "cache expired", mode=mode)
        assert only.startswith("A long remark")
    assert len(hits(hybrid, "cache expired", all_projects=True, limit=100)) == 100


def test_an_answer_borrows_the_words_of_its_question(dev):
    talk(dev, "Which colour is the logo?", "We picked teal for that.")
    talk(dev, "Which port does the proxy use?", "We picked 8443 for that.")
    sync(dev)
    found = excerpts(dev, "what was picked as proxy port")
    assert found.index("We picked 8443 for that.") < found.index("We picked teal for that.")


def test_neighbours_are_found_when_two_sessions_grow_in_turns(hybrid):
    for first, second in [("Why is the nightly export slow?", "Lunch?"), ("No index.", "No idea.")]:
        talk(hybrid, first, session="interleaved-a")
        talk(hybrid, second, session="interleaved-b")
        sync(hybrid)
    by_text = {hit["excerpt"]: hit for hit in hits(hybrid, "slow nightly export of a table")}
    assert "lexical:neighbour" in by_text["No index."]["match_reasons"]
    assert "lexical:neighbour" not in by_text.get("No idea.", {}).get("match_reasons", [])


def test_neighbours_that_are_no_hits_do_not_crowd_out_weak_hits(dev):
    herd = "zebra quagga okapi gnu eland kudu oryx"
    for n in range(6):
        chatter = [f"{turn}{n} {'and so on ' * 20}" for turn in "abcd"]
        talk(dev, *chatter[:2], f"{herd} {n}.", *chatter[2:])
        talk(dev, f"Zebra {n}.")
    sync(dev)
    assert len(hits(dev, herd)) == 10


def test_a_date_in_the_query_picks_among_equals(dev):
    talk(dev, "The outage was DNS.", when=datetime(2024, 3, 12))
    talk(dev, "The outage was disk.", when=datetime(2024, 8, 2))
    talk(dev, "The outage was power.", when=datetime.now(UTC) - timedelta(6))
    sync(dev)
    for words, cause in [("in March 2024", "DNS"), ("2024-08-02", "disk"), ("last week", "power")]:
        assert excerpts(dev, f"outage {words}")[0] == f"The outage was {cause}."


def test_the_day_itself_comes_before_the_days_after_it(dev):
    for day, cause in [(13, "disk"), (12, "DNS"), (14, "power")]:
        talk(dev, f"The outage was {cause}.", when=datetime(2024, 3, day, 12))
    sync(dev)
    assert excerpts(dev, "outage on 12 March")[0] == "The outage was DNS."


def test_the_named_day_is_found_however_many_others_match_better(dev):
    talk(dev, *(f"Outage {number}." for number in range(600)), when=datetime(2023, 8, 2))
    said = "There was an outage as well, which a long search traced to the name servers."
    talk(dev, said, when=datetime(2024, 3, 12, 12))
    sync(dev)
    assert excerpts(dev, "outage on 12 March 2024")[0] == said


def test_the_words_of_a_date_make_no_hit_weak(dev):
    talk(dev, *(f"Invoice {number} is paid." for number in range(200)), when=datetime(2023, 8, 2))
    talk(dev, "The outage was DNS.", when=datetime(2024, 3, 12, 12))
    sync(dev)
    assert not hits(dev, "outage on 12th March 2024")[0]["weak"]


def test_an_opening_changes_no_hit_but_says_whose_words_are_wanted(dev):
    talk(dev, *(f"Invoice {number} is paid." for number in range(200)))
    talk(dev, "Retries must stop at five.", "Retries now stop at five.")
    sync(dev)
    assert hits(dev, "did we ever discuss retries") == hits(dev, "retries")
    assert hits(dev, "what did I say about retries")[0]["kind"] == "user"
    assert hits(dev, "what did Claude say about retries")[0]["kind"] == "assistant"


def test_the_name_of_the_project_counts_only_among_all_projects(dev):
    name = dev.cwd.name
    talk(dev, f"{name} has retries.")
    sync(dev)
    assert f"{name} has retries." in excerpts(dev, f"{name} yak wool", all_projects=True)
    assert hits(dev, f"{name} yak wool") == []


def test_a_date_is_also_found_where_it_is_written(dev):
    talk(dev, "The API version is 2022-11-28.", "The API version is 2023-06-01.")
    sync(dev)
    assert excerpts(dev, "which API has version 2023-06-01")[0] == "The API version is 2023-06-01."


def test_a_question_about_a_whole_day_names_the_recap_of_it(dev):
    talk(dev, "We fixed the outage.", when=datetime(2024, 3, 12, 12))
    sync(dev)

    def notices(query):
        return [each for each in dev.call("search", query=query)["notices"] if "model" not in each]

    [hint] = notices("what did we fix on 12 March 2024?")
    assert "`quire recap --since 2024-03-12 --until 2024-03-13`" in hint
    assert notices("what did we fix before 12 March 2024?") == []
    assert notices("what fixed the outage on 12 March 2024?") == []
    assert notices("what fixed the outage yesterday?") == [
        "None of these is from the time that the query names."
    ]


def test_a_date_in_the_query_leaves_its_meaning_alone(hybrid):
    talk(hybrid, "The outage was DNS.")
    sync(hybrid)
    [plain], [dated] = hits(hybrid, "downtime"), hits(hybrid, "2024-03-12 downtime")
    assert dated["vector_distance"] == plain["vector_distance"]


def test_words_that_lie_far_apart_do_not_add_up(hybrid):
    filler = "The office plants are watered on Mondays, and the kitchen is cleaned daily. " * 12
    first, second = f"We hired a lawyer. {filler}", f"An invoice came. {filler}"
    texts = {"one": [first, filler], "other": [filler, second], "both": [first, second]}
    names = {hybrid.add("Notes", "\n\n".join(each))["id"]: name for name, each in texts.items()}
    sync(hybrid)
    scores = {names[hit["id"]]: hit["score"] for hit in hits(hybrid, "office attorney bill")}
    assert scores["both"] == pytest.approx(max(scores["one"], scores["other"]), abs=0.02)


def test_a_repeated_message_is_one_hit(dev):
    for _ in range(3):
        talk(dev, *["Run the linter."] * 40)
    talk(dev, "After a long day of other work, we also replaced the linter.")
    sync(dev)
    assert len(excerpts(dev, "linter")) == 2


def test_a_paraphrase_finds_the_right_passage_of_a_long_record(hybrid):
    filler = "The office plants are watered on Mondays, and the kitchen is cleaned daily. " * 12
    answer = "Customers get their money back within thirty days of a purchase. " * 12
    hybrid.add("Handbook", "\n\n".join([filler, filler, filler, answer, answer, filler]))
    sync(hybrid)
    assert excerpts(hybrid, "refund policy")[0].startswith("Customers get their money back")


@pytest.mark.parametrize("mode", ["lexical", "hybrid"])
def test_context_abstains_where_search_still_offers_something(hybrid, mode):
    hybrid.add("Prices are in cents", "Never store a price as a float.")
    hybrid.add("Deploys", "Deploy on weekdays, after the tests pass.")
    sync(hybrid)
    assert blocks(hybrid, "how do we store prices?", mode=mode) == ["Prices are in cents"]
    assert blocks(hybrid, "how do we store prices?", mode=mode, strict=True)
    unrelated = "which mountain pass did Hannibal cross with his elephants in winter?"
    assert "Deploys" in hybrid.titles(unrelated, mode=mode)
    assert blocks(hybrid, unrelated, mode=mode) == []


def test_context_takes_no_scattered_words_for_an_answer(hybrid):
    filler = "The office plants are watered on Mondays, and the kitchen is cleaned daily. " * 12
    parts = ["Each desk has a single lamp.", "Visitors sign the book.", "Lunch is served at noon."]
    hybrid.add("House rules", "\n\n".join(f"{each} {filler}" for each in parts))
    sync(hybrid)
    query = "is single sign-on served by Okta?"
    assert hybrid.titles(query) == ["House rules"] and blocks(hybrid, query, strict=True) == []
    assert blocks(hybrid, "when is lunch served?", strict=True) == ["House rules"]


def test_context_doubts_a_query_about_what_a_long_history_never_mentions(dev):
    talk(dev, "The invoice export times out.", *(f"Step {n} is done." for n in range(700)))
    sync(dev)
    query = "invoice {}"
    assert blocks(dev, query.format("times"))
    assert not blocks(dev, query.format("kubernetes"))
    talk(dev, "We do not run Kubernetes.")
    sync(dev)
    assert blocks(dev, query.format("kubernetes"))


def test_strict_context_leaves_out_what_is_only_loosely_related(dev):
    dev.add("Deploys", "Deploy on weekdays.")
    assert blocks(dev, "deploy lunch menu") == ["Deploys"]
    assert blocks(dev, "deploy lunch menu", strict=True) == []


def test_context_keeps_to_its_budget(dev):
    dev.add("Alpha", "Backups run nightly at two.")
    dev.add("Beta", "Backups are kept for a month, then dropped.")
    context = dev.call("context", query="backups", budget=7)
    assert [block["text"] for block in context["blocks"]] == [
        "Backups run nightly at two.",
        "Backups are",
    ]
    assert (context["receipt"]["used_tokens"], context["receipt"]["truncated"]) == (7, True)


def test_a_word_finds_its_synonym_in_a_message_about_much_else(hybrid):
    day = "Renamed the billing tables, fixed the login form, {}, and bumped the CSS linter."
    talk(hybrid, day.format("met the lawyer"))
    talk(hybrid, day.format("met the baker"))
    sync(hybrid)
    lawyer, baker = hits(hybrid, "attorney billing")
    assert "lawyer" in lawyer["excerpt"]
    # More than the cosines of the whole messages account for.
    assert lawyer["score"] - baker["score"] > baker["vector_distance"] - lawyer["vector_distance"]


def test_a_text_without_a_word_of_its_own_is_still_ranked(hybrid):
    talk(hybrid, "Can we do it?", "???", "We can.")
    sync(hybrid)
    assert excerpts(hybrid, "can we do it")[0] == "Can we do it?"
    assert all(math.isfinite(hit["score"]) for hit in hits(hybrid, "can we proceed"))


def test_a_query_without_words_finds_nothing(hybrid):
    hybrid.add("Open questions", "Who knows???")
    sync(hybrid)
    assert hits(hybrid, "???") == []


def test_a_file_name_finds_the_records_that_cite_it(dev):
    (dev.cwd / "src").mkdir()
    (dev.cwd / "src/cart.py").write_text("TAX = 20\n")
    dev.add("Carts", "A cart is written in py, as is any other cart.")
    dev.add("Tax", "It is fixed.", sources=[{"file": "src/cart.py"}])
    assert dev.titles("cart.py")[0] == dev.titles("src/cart.py")[0] == "Tax"


def test_until_holds_for_records_and_entities(dev):
    dev.add("Okapi feed", "Leaves.")
    dev.run("graph", "new", "okapi", "animal")
    assert hits(dev, "okapi", until="1h") == []
    assert {hit["layer"] for hit in hits(dev, "okapi", until="tomorrow")} == {"records", "graph"}


def test_the_middle_of_a_huge_message_is_found_and_shown(dev):
    filler = "Nothing happens in this sentence. " * 10_000
    talk(dev, f"{filler}The quagga hides here. {filler}")
    sync(dev)
    assert "The quagga hides here." in excerpts(dev, "quagga")[0]
