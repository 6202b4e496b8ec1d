"""What a query is about, however it is put."""

from datetime import date

import pytest

from quired.index.query import read_query

TODAY = date(2025, 6, 18)


@pytest.mark.parametrize(
    ("opening", "speaker"),
    [
        ("Do you remember", 0),
        ("can you please remind me of", 0),
        ("I don’t remember:", 0),
        ("Hey Quire, the other day, did I mention", 1),
        ("I was wondering,", 0),
        ("previous work on", 0),
        ("did we ever discuss", 0),
        ("what did we decide about", 0),
        ("what's the latest on", 0),
        ("find the session where we talked about", 0),
        ("on 3 May, what did I ask Claude Code to do about", 1),
        ("yesterday I mentioned", 1),
        ("remind me what the agent told me about", -1),
        ("has Codex said anything about", -1),
    ],
)
def test_an_opening_is_no_part_of_the_subject(opening, speaker):
    query = read_query(f"{opening} --retry limits?", TODAY)
    assert (query.subject, query.terms) == ("--retry limits?", ["retry", "limits"])
    assert query.speaker == speaker


@pytest.mark.parametrize(
    "closing", [" last time", " in a previous session", " a while ago, please"]
)
def test_nor_is_an_aside_at_the_end(closing):
    assert read_query(f"how did we fix it{closing}?", TODAY).subject == "how did we fix it?"


@pytest.mark.parametrize(
    "text",
    [
        "remember me checkbox",
        "recently used cache",
        "quire setup fails",
        "remind me to renew the certificate",
        "I forgot to push",
        "find the session cookie",
        "cursor mentions are not highlighted",
        "what does the README say about retries",
        "what did we discuss",
        "tell me about it",
    ],
)
def test_the_same_words_may_be_the_subject(text):
    assert read_query(text, TODAY).subject == text


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("In C++Shop, do you know why totals differ?", "why totals differ?"),
        ("why do totals differ in the c++shop repo?", "why do totals differ?"),
        ("c++shop rounding totals", "rounding totals"),
        ("c++shop version", "c++shop version"),
        ("c++shop sync --all", "sync --all"),
        ("how do we run c++shop", "how do we run c++shop"),
        ("c++shopping cart totals", "c++shopping cart totals"),
    ],
)
def test_the_name_of_the_project_is_no_part_of_it_as_a_label(text, subject):
    assert read_query(text, TODAY, "c++shop").subject == subject
