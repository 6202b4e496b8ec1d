"""Commands and pasted errors in the default search."""

import pytest

from tests.support.invented import claude, claude_tool

SIGNING = "main_test.go:87: commit: cannot auto-sign commit: disable commit.gpgSign"


def work(user, *steps, day=1):
    """A session of what the assistant says (a text) and runs (a list of records)."""
    records = [claude("user", "Carry on with the next task.")]
    for step in steps:
        records += [claude("assistant", step)] if isinstance(step, str) else step
    where = {"cwd": str(user.cwd), "timestamp": f"2026-03-{day:02}T12:00:00.000Z"}
    return user.claude([record | where for record in records])


def run(command, output="ok", description=None, **more):
    return claude_tool("Bash", {"command": command, "description": description}, output, **more)


def search(user, query, **params):
    return user.call("search", query=query, **{"layers": ["sessions"]} | params)


def test_asking_how_favours_no_command_that_is_about_something_else(dev):
    work(dev, run("deploy --region north --queue mail --addresses all"), day=1)
    work(dev, "Two addresses are compared in lower case, without their default ports.", day=2)
    work(dev, "We decide on releases each Monday.", "Mirrors are one and the same to us.", day=3)
    hits = search(dev, "how do we decide that two addresses are the same?")["hits"]
    assert (hits[0]["kind"], hits[-1]["kind"]) == ("assistant", "command")


def test_a_link_within_the_project_is_shown_without_its_folder(dev):
    said = f"The rounding is in [money.py]({dev.cwd}/shop/money.py:7), not [here](/srv/lib/a.py)."
    work(dev, said)
    hit = search(dev, "rounding")["hits"][0]
    assert hit["excerpt"] == said.replace(f"{dev.cwd}/", "")
    assert dev.call("show", id=hit["id"])["text"] == said


def commands(user, query):
    return [hit["command"]["line"] for hit in search(user, query)["hits"] if hit["command"]]


def test_asking_how_puts_the_plain_command_before_a_narrow_one(hybrid):
    narrow = "go test ./shop -run 'TestCartAddsItems|TestCartDropsItems' -v"
    usual = [run("go test ./...") for _ in range(20)]
    work(hybrid, *usual, run(narrow, description="Run cart tests"))
    hybrid.call("store.sync", wait=True)
    assert commands(hybrid, "how do we run the tests?") == ["go test ./...", narrow]
    assert commands(hybrid, "how do we run the cart tests?")[0] == narrow


@pytest.mark.parametrize(
    "line",
    [
        "git add release.yml && git status",
        "cd app && git commit -q -am 'Prepare the release'",
        "git commit -F - <<'EOF'\nPrepare the release\nEOF",
        "git checkout -b release-notes && git push -u origin release-notes",
        "sudo grep -r release /etc | xargs cat",
    ],
)
def test_a_command_that_only_names_the_work_is_no_hit(dev, line):
    tag = "git commit -m 'Bump the zebra' && git tag release/1.2"
    work(dev, run(line, description="Save the release"), run(tag))
    assert commands(dev, "how do we release?") == [tag]
    assert commands(dev, "zebra") == []


@pytest.mark.parametrize(
    "commit", ["git commit --no-verify", "HUSKY=0 git commit", "git -c core.hooksPath= commit"]
)
def test_an_unusual_commit_tells_how(dev, commit):
    line = f"{commit} -m 'Save the cart'"
    work(dev, run(line, description="Commit past the hook"))
    assert commands(dev, "how do I get past the hook?") == [line]


def test_an_inspection_is_a_hit_under_sudo_too(dev):
    work(dev, run("sudo lsof -i :8080", description="Find what holds the port"))
    assert commands(dev, "how did we find what holds the port?") == ["sudo lsof -i :8080"]


def test_a_usual_push_is_found_as_the_fix_for_an_error(hybrid):
    error, fix = "fatal: The current branch cart has no upstream branch.", "git push -u origin cart"
    work(hybrid, run("git push", error, failed=True), run(fix))
    hybrid.call("store.sync", wait=True)
    assert commands(hybrid, error)[0] == fix
    assert fix not in commands(hybrid, "cart") + commands(hybrid, "ok")


def test_asking_how_favours_no_command_that_has_the_word_in_passing(hybrid):
    said = "We release by pushing a tag. The workflow then builds the release and uploads it."
    work(hybrid, run("gh api repos/golangci/golangci-lint/releases/latest --jq .tag_name"), day=1)
    work(hybrid, said, day=2)
    hybrid.call("store.sync", wait=True)
    assert search(hybrid, "how do we release")["hits"][0]["excerpt"] == said


@pytest.mark.parametrize(
    ("tool", "line"),
    [("linter", "make lint"), ("formatters", "make format"), ("checker", "make check")],
)
def test_a_tool_is_found_by_its_task_and_by_its_name(dev, tool, line):
    work(dev, run("make lint"), run("make format"), run("make check"), day=1)
    work(dev, f"The build waits for the {tool}.", day=2)
    command, message = search(dev, f"how do I run the {tool}?")["hits"]
    assert (command["command"]["line"], message["kind"]) == (line, "assistant")


def test_run_is_looked_for_where_it_is_the_subject(dev):
    work(dev, "The run took an hour.", day=1)
    assert search(dev, "run duration")["hits"][0]["excerpt"] == "The run took an hour."


def test_asking_how_holds_back_a_command_that_mostly_fails(dev):
    def tried(line, worked, failed):
        return [run(line, failed=at < failed) for at in range(worked + failed)]

    work(dev, *tried("npm run lint", 4, 12), *tried("bun run lint", 3, 2))
    assert commands(dev, "how do I lint?") == ["bun run lint", "npm run lint"]


def test_the_runs_of_a_command_are_one_hit_that_beats_narration(dev):
    work(dev, run("make test", "Exit code 2\nno rule", failed=True), day=1)
    latest = run("cd app && make test 2>&1 | tail", description="Run the tests")
    session = work(dev, "Now run the tests:", latest, run("cat tests/run.sh"), day=3)
    work(dev, run("make test"), day=2)
    command, narration = search(dev, "how do we run the tests")["hits"]
    assert (command["kind"], command["session_id"]) == ("command", session)
    told = [command["command"][name] for name in ("description", "outcome", "runs", "failures")]
    assert told == ["Run the tests", "succeeded", 3, 1]
    assert (command["weak"], narration["weak"]) == (False, True)
    assert dev.call("show", id=command["id"])["text"] == "$ cd app && make test 2>&1 | tail\nok"
    (block,) = dev.call("context", query="how do we run the tests")["blocks"]
    assert block["text"].endswith("| tail\n(succeeded; 3 runs, 1 failed)")

    (early,) = search(dev, "make", until="2026-03-02T00:00Z")["hits"]
    assert (early["command"]["outcome"], early["command"]["runs"]) == ("failed", 1)
    assert search(dev, "make", exclude_session=session)["hits"][0]["command"]["runs"] == 2
    printed = dev.run("search", "make", "--until", "2026-03-02T00:00Z").stdout
    assert "$ make test\n    failed with exit 2\n" in printed and "score" not in printed
    assert "score" in dev.run("search", "make", "--verbose").stdout


def test_a_command_that_fails_later_is_counted_and_a_forgotten_one_is_gone(dev):
    call, result = run("zymurgy --brew", "Exit code 1", failed=True)
    session = work(dev, [call])
    assert search(dev, "zymurgy")["hits"][0]["command"]["outcome"] == "unknown"
    dev.claude([result | {"cwd": str(dev.cwd)}], session)
    assert search(dev, "zymurgy")["hits"][0]["command"]["failures"] == 1
    dev.run("sessions", "forget", session, "--yes")
    assert search(dev, "zymurgy")["hits"] == dev.traces_of("zymurgy") == []


def test_a_pasted_error_finds_what_explained_and_fixed_it(dev):
    cause = "The machine's own settings leak into the suite."
    fix = "GIT_CONFIG_GLOBAL=/dev/null go test ./..."
    work(dev, run("go test ./... | tail", f"ok\n{SIGNING}"), "Let me look.", cause, run(fix))
    work(dev, run("grep -r sign .", SIGNING), "Every commit is made on a branch.")
    log = "=== RUN TestCart\n" * 300
    found = search(dev, log + SIGNING.replace("main_test.go:87", "cart_test.go:9") + f"\n{log}")
    strong = {hit["excerpt"] for hit in found["hits"] if not hit["weak"]}
    assert strong == {cause, f"$ {fix}"}
    assert found["notices"] == search(dev, "commit")["notices"]


def test_an_error_that_was_never_seen_says_so(dev):
    work(dev, run("npm test", "Error: Cannot find module 'left-pad'"), "Find the module first.")
    found = search(dev, "Error: Cannot find module 'right-trim'")
    assert "This error has not been seen in these sessions." in found["notices"]
    assert found["hits"] and all(hit["weak"] for hit in found["hits"])


def test_a_reply_comes_with_the_prompt_that_it_needs(dev):
    dev.claude_transcript("Which port does the proxy use?", "We picked 8443.")
    dev.sync()
    assert search(dev, "picked")["hits"][0]["prompt"] == "Which port does the proxy use?"
