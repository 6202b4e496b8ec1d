import pytest
from hypothesis import given
from hypothesis import strategies as st

from quired.core.programs import files_read, git_arguments, unwrapped, work
from quired.core.shell import parse


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ('a \'b c\' "d\\"e" f\\ g # h', [["a", "b c", 'd"e', "f g"]]),
        ("a 2>&1 | b && c; d\ne &", [["a"], ["b"], ["c"], ["d"], ["e"]]),
        ("a \\\n  b > out < in", [["a", "b"]]),
        ("for f in x y; do (cd $f && make); done", [["cd", "$f"], ["make"]]),
        ("a $(b | c ')') `d; e` <(f; g)", [["a", "$(b | c ')')", "`d; e`", "<(f; g)"]]),
        ("a <<'EOF' | b\nrm it's\nEOF\nc", [["a"], ["b"], ["c"]]),
        ('a "$(cat <<E\nit\'s )\nE\n)"; b', [["a", "$(cat <<E\nit's )\nE\n)"], ["b"]]),
        ("a 'never closed; b", [["a", "never closed; b"]]),
    ],
)
def test_a_script_is_split_into_its_commands(script, words):
    assert [each.words for each in parse(script)] == words


def test_a_command_keeps_what_stands_around_its_words():
    _, command = parse("cd x &&\n A='1 2' /bin/tool \"b\" >log 2>/dev/null <<EOF\ntext\nEOF")
    assert (command.assignments, command.program, command.joint) == (["A=1 2"], "tool", "&&")
    assert (command.writes, command.heredoc) == (["log"], "text\n")
    assert command.text == "A='1 2' /bin/tool \"b\""


@given(st.text("a1 \n\r'\"`\\$()<>&|;#=-"))
def test_any_text_can_be_read(script):
    assert all(each.typed for each in parse(script))


def test_work_is_what_neither_looks_nor_fills():
    script = "cd app && git -C . status; sed -n 1p a; sed -i s/a/b/ a; make test 2>&1 | tail -5"
    assert [each.text for each in work(script)] == ["sed -i s/a/b/ a", "make test"]


@pytest.mark.parametrize(
    "wrapper",
    [
        "env A=1 B='2 3'",
        "/usr/bin/env -u PAGER",
        "sudo -E -u deploy",
        "timeout -s KILL 1.5m",
        "mise exec go@1.24 --",
        "nice -n 10 rtk -u",
        "rtk proxy",
    ],
)
def test_a_wrapper_changes_nothing_of_what_a_command_does(wrapper):
    push, look, edit = parse(f"{wrapper} git push -f; {wrapper} cat a.py; {wrapper} sed -i s/a// b")
    assert git_arguments(push) == ["push", "-f"]
    assert files_read([look, edit]) == ["a.py"]
    assert unwrapped(edit).words == ["sed", "-i", "s/a//", "b"]
    assert unwrapped(edit).text == edit.text


def test_a_wrapper_with_nothing_to_run_is_the_program():
    commands = parse("env; sudo -u; timeout 5; rtk test")
    assert list(map(unwrapped, commands)) == commands


def test_the_last_word_under_xargs_is_not_the_last_operand():
    (command,) = parse("xargs -0 sed -i s/a.js/b.js")
    assert unwrapped(command).words[-2:] == ["s/a.js/b.js", "{}"]


def test_git_is_found_behind_an_unknown_wrapper_and_its_own_options():
    script = "uv run git -c a=b commit -m x; retry 3 git pull; echo git push; brew install git jq"
    assert list(map(git_arguments, parse(script))) == [["commit", "-m", "x"], ["pull"], [], []]


def test_the_files_that_a_script_prints():
    script = "sed -n '1,20p' src/a.py && nl -ba b.go | head -n 5; cat > c.txt"
    assert files_read(parse(script)) == ["src/a.py", "b.go"]
