from contextlib import closing
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quired.core.home import Home
from quired.db.database import Database
from quired.index.model import TextVectors
from quired.index.passages import best_passage, chunks, excerpt
from quired.index.periods import dates_in
from quired.index.vectors import (
    VectorRow,
    Vectors,
    binary_codes,
    closest_words,
    cosines,
    estimated_cosines,
    matching_bits,
    quantised,
)
from quired.index.words import compounds, holds

TODAY = date(2025, 6, 18)


@pytest.mark.parametrize(
    ("query", "inside", "outside"),
    [
        ("on 3rd of May, 2023", "2023-05-03", "2024-05-03"),
        ("May 3 2023", "2023-05-03", "2023-05-20"),
        ("in december", "2024-12-31", "2024-11-15"),
        ("Sep 2021", "2021-09-30", "2022-09-30"),
        ("2024-02", "2024-02-29", "2024-04-01"),
        ("during 2023", "2023-12-31", "2022-12-01"),
        ("yesterday", "2025-06-17", "2025-06-18"),
        ("last week", "2025-06-10", "2025-05-30"),
        ("3 days ago", "2025-06-15", "2025-06-10"),
        ("on Monday", "2025-06-16", "2025-06-09"),
        ("last Wednesday", "2025-06-11", "2025-06-18"),
        ("this week", "2025-06-18", "2025-06-15"),
        ("what did we do today", "2025-06-18", "2025-06-17"),
        ("since March", "2025-06-18", "2025-02-28"),
        ("Since Monday", "2025-06-18", "2025-06-15"),
        ("since 14 July", "2024-07-14", "2024-07-13"),
        ("at 2024-02-03T10:00", "2024-02-03", "2024-02-04"),
    ],
)
def test_a_query_names_days(query, inside, outside):
    def is_named(day):
        periods = dates_in(query, TODAY).periods
        return any(start <= date.fromisoformat(day) < end for start, end in periods)

    assert is_named(inside) and not is_named(outside)


@pytest.mark.parametrize(
    "query",
    [
        *("may I march on", "step 3 may fail", "port 2024", "a key of 2048 bits", "use it today"),
        *("2024-13-45", "DEC-0054", "gpt-4o-2024-08-06", "open 2024-05-03-plan.md"),
    ],
)
def test_a_query_names_no_days(query):
    assert dates_in(query, TODAY) == ([], [], query, None)


@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ("why did getUser fail on 3rd of\nMay?", "why did getUser fail on ?"),
        ("outage Last Week", "outage"),
        ("on 3 May", "on 3 May"),
        ("2024-05-03", "2024-05-03"),
    ],
)
def test_a_date_is_no_part_of_the_subject_unless_it_stands_alone(query, subject):
    assert dates_in(query, TODAY).rest.strip() == subject


def test_an_identifier_is_one_phrase_however_it_is_joined():
    assert compounds("is getUserById get_user_by_id, or src/a.ts?") == [
        "get user by id",
        "src a ts",
    ]


def test_a_literal_is_not_found_inside_a_word():
    assert not holds("sandy band", "and")
    assert holds("sandy and", "and") and holds("使用缓存来", "缓存")


@given(st.lists(st.sampled_from(["word ", "end. ", "line\n", "gap\n\n"]), min_size=1, max_size=80))
def test_chunks_fit_and_lose_nothing(tokens):
    starts = np.cumsum([0, *map(len, tokens[:-1])]).tolist()
    pieces = chunks("".join(tokens), starts, 10)
    assert max(len(piece.split()) for piece in pieces) <= 10
    assert " ".join(pieces).split() == "".join(tokens).split()


def test_one_huge_paragraph_is_cut_into_passages():
    _, passage = best_passage("Nothing here. " * 500 + "The needle.", ["needle"])
    assert passage.endswith("The needle.") and len(passage.split()) <= 160


def test_signs_estimate_a_cosine():
    vectors = np.random.default_rng(1).normal(size=(200, 384)).astype(np.float32)
    vectors[1:] += vectors[0] * np.linspace(-1, 2, 199, dtype=np.float32)[:, None]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = np.array([list(binary_codes(quantised(each).tobytes())) for each in vectors], np.uint8)
    errors = estimated_cosines(rows, quantised(vectors[0])) - vectors @ vectors[0]
    assert np.abs(errors).mean() < 0.04


@pytest.mark.parametrize("dimensions", [100, 384])
def test_agreeing_signs_are_counted(dimensions):
    vectors = np.random.default_rng(2).choice([-1.0, 1.0], (50, dimensions))
    rows = np.array(
        [np.frombuffer(binary_codes(quantised(each).tobytes()), "<u8") for each in vectors]
    )
    counts = matching_bits(list(rows.T), rows[0])
    assert list(counts[0] - counts) == list((vectors != vectors[0]).sum(axis=1))


@pytest.mark.parametrize("dimensions", [128, 384])
def test_each_word_meets_the_closest_word_of_each_text(tmp_path, dimensions):
    words = np.random.default_rng(3).normal(size=(4, dimensions)).astype(np.float32)
    with closing(Database(Home(tmp_path))) as db:
        for id, held in enumerate(([3, 1], [], [0, 2]), 1):
            row = VectorRow.of(TextVectors(words[id], [], words[held]))
            sql = "INSERT INTO vectors (id, digest, vector, words) VALUES (?, randomblob(16), ?, ?)"
            db.execute(sql, (id, *row))
        rows = Vectors(db).read(np.array([3, 2, 1, 9, 3]), dimensions)  # 9 has gone
    found = closest_words(rows.words, rows.word_counts, words[:2])
    assert np.isnan(found[:, [1, 3]]).all()
    assert (found[:, [0, 2, 4]] > 0.4).tolist() == [[True, False, True], [False, True, False]]
    is_same = cosines(rows.vectors, quantised(words[3])) > 0.9
    assert is_same.tolist() == [True, False, False, False, True]


def test_an_excerpt_starts_with_a_sentence():
    text = (
        "Nothing happens in this one. " * 20 + "So the hub rejected both pushes. " + "Done. " * 60
    )
    shown = excerpt(text, ["rejects", "pushes"])
    assert shown.startswith("…Nothing") and "rejected both pushes" in shown
    assert "needle" in excerpt("hay " * 200 + "needle", ["needle"])
