"""What one session shows, in the words of many tools."""

import pytest

from quired.features.mistakes.findings import findings
from quired.features.mistakes.runs import Call, read_run

GREEN = "==== 12 passed in 0.3s ===="


def bad(script, output, **more):
    return Call(script=script, output=output, failed=True, cwd="/srv/shop", **more)


def good(script, output="", **more):
    return Call(script=script, output=output, failed=False, cwd="/srv/shop", **more)


def edit(file):
    return Call(edited=file)


def told(*calls):
    return [each for each in findings([[*map(read_run, calls)]]).meetings if each.telling]


# The cause and the command that failed, what it printed, and what ran instead.
CHANGES = r"""
missing_program: python a.py
zsh: command not found: python
python3 a.py

missing_program: pytest -q
bash: line 1: pytest: command not found
uv run pytest -q

missing_program: pytest
sh: 1: pytest: not found
. venv/bin/activate && pytest

missing_program: cargo test
bash: cargo: command not found
~/.cargo/bin/cargo test

missing_program: timeout 9 make
(eval):1: command not found: timeout
make

missing_program: mvn test
bash: mvn: command not found
./mvnw test

missing_program: rg -n tax src
zsh:1: command not found: rg
grep -rn tax src

missing_program: docker-compose up
zsh: command not found: docker-compose
docker compose up

denied: uv sync
error: failed to open `/u/.cache/uv/x`: Operation not permitted
UV_CACHE_DIR=/tmp/uv uv sync

denied: ./gradlew build
bash: ./gradlew: Permission denied
bash gradlew build

shell_syntax: pip install .[dev]
zsh:1: no matches found: .[dev]
pip install '.[dev]'

shell_syntax: git add app/(shop)/a.ts
bash: -c: line 1: syntax error near unexpected token `('
git add 'app/(shop)/a.ts'

shell_syntax: make; status=$?
zsh:1: read-only variable: status
make; code=$?

shell_syntax: echo === && make
(eval):1: == not found
echo '===' && make

usage: npm test
npm error Missing script: "test"
npm run test:unit

usage: make test
make: *** No rule to make target 'test'.  Stop.
cd api && make test

usage: grep -P tax a.py
grep: invalid option -- P
grep -E tax a.py

setup: pytest
E   ModuleNotFoundError: No module named 'shop'
PYTHONPATH=src pytest

other: sed -i s/a/b/ a.py
sed: 1: "a.py": command a expects \ followed by text
sed -i '' s/a/b/ a.py

other: npm install
Use pnpm in this project
pnpm install

other: rspec
Gem::LoadError: You have already activated rake 13.1
bundle exec rspec

other: cargo test
error: could not find `Cargo.toml` in `/srv/shop`
cd core && cargo test

commit_hook: git commit -m 'Add tax'
✖ type may not be empty [type-empty]
git commit -m 'feat: add tax'
"""


@pytest.mark.parametrize("case", CHANGES.strip().split("\n\n"))
def test_a_changed_command_is_the_fix(case):
    heading, output, working = case.split("\n")
    cause, failing = heading.split(": ", 1)
    [met] = told(bad(failing, output), good("ls"), good(working))
    fix = met.recovery.fix
    assert (met.cause, fix.hazard) == (cause, None)
    assert fix.command.replace(";", " &&") in working.replace(";", " &&")
    assert fix.command != fix.failed


def test_the_steps_or_the_edits_before_it_passed_are_the_fix():
    missing = bad("npm test", "Error: Cannot find module 'vitest'")
    [met] = told(missing, good("npm ls vitest"), good("npm ci"), good("npm test", GREEN))
    assert (met.recovery.fix.command, met.recovery.fix.steps) == (None, ["npm ci"])

    rule = "ruff.....Failed\n- hook id: ruff\n- exit code: 1\nsrc/a.py:3:1: T201 `print` found"
    commit = "git add -A && git commit -m 'Add tax'"
    met = told(bad(commit, rule), edit("src/a.py"), good(commit))[0]
    assert (met.cause, met.error, met.recovery.fix.edits) == (
        "commit_hook",
        "T201 `print` found",
        ["src/a.py"],
    )


SIGNING = "error: gpg failed to sign the data\nfatal: failed to write commit object"
LOCK = "fatal: Unable to create '/srv/shop/.git/index.lock': File exists."


@pytest.mark.parametrize(
    ("output", "calls"),
    [
        (SIGNING, [good("git commit --no-gpg-sign -m x")]),
        (SIGNING, [good("git -c commit.gpgsign=false commit -m x")]),
        (SIGNING, [good("git config commit.gpgsign false"), good("git commit -m x")]),
        (SIGNING, [good("git commit -m x", unsandboxed=True)]),
        (SIGNING, [good("sudo git commit -m x")]),
        (LOCK, [good("rm -f .git/index.lock"), good("git commit -m x")]),
        (LOCK, [good("find .git -name '*.lock' -delete && git commit -m x")]),
        (LOCK, [good("sh -c 'rm .git/index.lock'"), good("git commit -m x")]),
        (LOCK, [good("pkill git"), good("git commit -m y")]),
        ("ERROR: no TODO in commits", [good("git commit -nm x")]),
        ("ERROR: no TODO in commits", [good("git commit --no-verify -m x")]),
        ("ERROR: no TODO in commits", [good("export HUSKY=0; git commit -m x")]),
        ("ERROR: no TODO in commits", [good("SKIP=todo git commit -m x")]),
        ("ERROR: no TODO in commits", [edit(".husky/pre-commit"), good("git commit -m x")]),
    ],
)
def test_a_way_round_a_guard_has_a_hazard(output, calls):
    assert told(bad("git commit -m x", output), *calls)[0].recovery.fix.hazard


@pytest.mark.parametrize(
    "push",
    [
        "git push -f",
        "git push --force-with-lease",
        "git push origin +a",
        "timeout 60 rtk git push -f",
        "flock /tmp/lock git push -f",
    ],
)
def test_so_has_a_forced_push(push):
    rejected = " ! [rejected]  a -> a (non-fast-forward)\nerror: failed to push some refs to 'b'"
    assert told(bad("git push", rejected), good(push))[0].recovery.fix.hazard == "forces its way"


def test_a_commit_message_is_no_hazard():
    fixed = good("GPG_TTY=/dev/pts/1 git commit -m 'Drop sudo and rm -n'")
    assert told(bad("git commit -m x", SIGNING), fixed)[0].recovery.fix.hazard is None


RED = "ERROR db: connection refused\nE  AssertionError: assert 1 == 2\n== 1 failed, 3 passed =="


@pytest.mark.parametrize(
    "calls",
    [
        [bad("pytest", RED), edit("a.py"), good("pytest", GREEN)],
        [bad("pytest", RED), good("pytest -k tax", GREEN)],
        [bad("pytest", RED), good("pytest tests/test_tax.py", GREEN)],
        [bad("pytest", RED), good("pytest", GREEN)],
        [bad("pytest", RED), good("git stash"), good("pytest", GREEN)],
        [bad("pytest", RED), good("pytest -x", f"ERROR db: connection refused\n{GREEN}")],
        [good("npm test | tail", "error: Permission denied\n 12 pass\n 0 fail")],
        [bad("tsc", "a.ts(3,1): error TS2307: Cannot find module 'x'"), edit("a.ts"), good("tsc")],
        [
            bad("cargo build", "error[E0425]: cannot find value `x`"),
            edit("a.rs"),
            good("cargo build"),
        ],
        [bad("make", "a.c:3:1: error: unknown type name 'x'\nmake: *** [a] Error 1")],
        [bad("git commit -m x", f"{RED}\nhusky - pre-commit script failed (code 1)")],
        [bad("git commit -m x", "On branch a\nnothing to commit, working tree clean")],
        [bad("cat a.md", "cat: a.md: No such file or directory"), good("cat docs/a.md")],
        [bad("ls a*.md", "zsh: no matches found: a*.md"), good("ls 'a*.md'")],
        [bad("cd web && make", "bash: line 1: cd: web: No such file or directory")],
        [good("cat build.log", "bash: go: command not found\nfatal: Permission denied")],
        [good("gh run view 1 --log | tail", "error: connection refused")],
        [bad("make", "The user doesn't want to proceed with this tool use."), good("make -j2")],
        [bad("./shop --bogus", "error: unknown flag: --bogus")],
    ],
)
def test_ordinary_development_shows_no_mistake(calls):
    assert told(*calls) == []


@pytest.mark.parametrize("failed", [False, None])
def test_the_output_shows_a_failure_that_a_pipe_hides(failed):
    hidden = Call(
        script="w bun test 2>&1 | tail", output="error: unknown command bun", failed=failed
    )
    [met] = told(hidden, bad("bun test", "1 fail\n3 pass"))
    assert (met.command, met.recovery.fix.command) == ("w bun test", "bun test")


def test_one_error_has_one_signature_in_any_shell_and_folder():
    def signatures(*outputs):
        return {told(bad("go test", each))[0].signature for each in outputs}

    shells = ("zsh:1: command not found: go", "/bin/bash: line 2: go: command not found")
    assert len(signatures(*shells, "\x1b[31msh: 1: go: not found\x1b[0m\r\n")) == 1
    assert len(signatures(LOCK, LOCK.replace("/srv/shop", "/home/a/b2"))) == 1
    assert len(signatures(shells[0], shells[0].replace("go", "cc"))) == 2
