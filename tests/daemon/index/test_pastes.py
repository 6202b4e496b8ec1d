import pytest

from quired.index.narration import is_narration
from quired.index.pastes import lasting_phrases, read_paste
from quired.index.relevance import doubt

LOG = "".join(f"12:00:{n % 60:02} INFO worker[{n}] GET /carts/{n} 200\n" for n in range(300))
ERROR = "cart.go:41: open ledger: permission denied for role billing"


@pytest.mark.parametrize("paste", [f"{ERROR}\n{LOG}", f"{LOG}{ERROR}\n{LOG}", f"{LOG}{ERROR}"])
def test_an_error_is_picked_from_anywhere_in_a_log(paste):
    assert read_paste(paste) == (ERROR, [ERROR], True, False)


@pytest.mark.parametrize("gap", ["\n", "\r\n", ". "])
def test_a_question_after_a_log_is_kept(gap):
    paste = read_paste(f"{LOG}why are prices in cents?".replace("\n", gap))
    assert (paste.text, paste.asks) == ("why are prices in cents?", True)


def test_colours_and_repeats_make_no_difference():
    again = ERROR.replace("41", "97")
    assert read_paste(f"{again}\n\x1b[31m{ERROR}\x1b[0m").errors == [ERROR]


@pytest.mark.parametrize(
    "query", ["why did the export fail?", "token file locking", "E_TOO_LARGE", "Error: exit code 1"]
)
def test_no_error_to_look_for(query):
    assert read_paste(query)[:3] == (query, [], False)


def test_only_what_would_recur_is_looked_for():
    line = "src/a.ts(5,3): error TS2304: no name 'cart' in /tmp/x1/b after 30ms, at 7f3a9c21"
    assert lasting_phrases(line) == [
        ["error", "ts2304", "no", "name", "cart", "in"],
        ["after"],
        ["at"],
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Let me read the file.", True),
        ("Perfect! Now run the tests:", True),
        ("I’m checking the diff now. Then I’ll push.", True),
        ("The lock file was stale, which is why the build hung. Let me delete it.", False),
        ("The clone in tmp/ is picked up by the runner, so I'll delete it.", False),
        ("All 1,204 tests pass. Now lint.", True),
        ("Good catch. Also update the changelog.", True),
        ("### Step 5: Add tests for the cart", True),
        ("### Cause\nThe cart rounds twice.", False),
        ("All tests pass once the clock is frozen. Let me commit.", False),
        ("Now lint complains about the cart's imports.", False),
        ("Prices are in cents.", False),
        ("", False),
    ],
)
def test_narration_only_announces(text, expected):
    assert is_narration(text) == expected


def test_an_unknown_name_casts_more_doubt_than_an_unknown_word():
    assert doubt("why did we move to Postgres?", {"postgres": 0.3}) == 1
    assert doubt("why did we shift to Postgres?", {"shift": 0.3}) == 0.3
    assert doubt("what did we move in March?", {"march": 0.3}) == 0.3
