"""Two real histories, played in time order through the hooks, with no later message indexed.

The failures and the chores are model-labelled, by patterns that share nothing with the daemon's.
"""

import argparse
import json
import re
import uuid
from collections import Counter, defaultdict, deque
from contextlib import closing
from typing import NamedTuple

import apsw

from benchmarks import history
from benchmarks.timing import scratch_user
from quire import hosts

# Every failure that three sessions met, and that one of them got past without skipping a guard.
FAILURES = {
    "rtk before bun": r"unrecognized subcommand 'bun'",
    "unformatted code": r"Formatter would have printed",
    "cat -A on macOS": r"cat: illegal option -- A",
    "tests sign commits": r"cannot auto-sign commit",
    "a bare pattern in zsh": r"no matches found: --include",
}
CHORE_WORDS = frozenset(
    """yes yeah yep ok okay oki doki no go ahead continue do did it this that please now then just
    and a an the all your our for both what we have can you let s let's ship exit clear retry
    commit commits committing push pull open create pr branch main latest check out changes staged
    recent current state again review rebase onto works 1 2 3""".split()  # noqa: SIM905
)

EVENTS = """
    SELECT m.timestamp, s.source, s.id, m.agent_id, s.project_path, m.text, NULL, NULL, NULL, m.seq
    FROM messages AS m JOIN sessions AS s ON s.id = m.session_id
    WHERE role = 'user' AND is_prose AND agent_id IS NULL AND NOT is_sidechain
    UNION ALL
    SELECT m.timestamp, s.source, s.id, m.agent_id, s.project_path, NULL, command, content,
           is_error, m.seq
    FROM tool_calls AS c JOIN tool_results AS r ON r.tool_use_id = c.id
    JOIN messages AS m ON m.uuid = c.message_uuid JOIN sessions AS s ON s.id = m.session_id
    WHERE category = 'shell' AND command IS NOT NULL
    ORDER BY 1, 10
"""
TEXT = """
    SELECT coalesce(text, '') || coalesce(group_concat(input_json), '')
    FROM messages LEFT JOIN tool_calls ON message_uuid = uuid
    WHERE substr(uuid, -8) = substr(?1, -8) AND substr(uuid, -length(?1)) = ?1
"""


class Event(NamedTuple):
    time: str
    host: str
    session: str
    subagent: str | None
    cwd: str
    prompt: str | None = None
    command: str | None = None
    output: str = ""
    failed: bool = False


class Player:
    """Writes the transcripts up to a time, and fires hooks as the hosts do."""

    def __init__(self, user, *, in_process):
        self.user, self.in_process, self.gave_up = user, in_process, 0
        lines = []
        for path, data in history.transcripts(user).items():
            time = ""
            for line in data.splitlines(keepends=True):
                time = max(time, json.loads(line).get("timestamp") or "")
                lines.append((time, path, line))
        self.unwritten = deque(sorted(lines, key=lambda each: each[0]))

    def advance(self, time, *, embed):
        due = defaultdict(list)
        while self.unwritten and self.unwritten[0][0] < time:
            _, path, line = self.unwritten.popleft()
            due[path].append(line)
        for path, lines in due.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.writelines(lines)
        with self.user.connect(timeout=3600) as connection:
            connection.call("v1.store.sync", wait=embed)

    def fire(self, event, name, **payload):
        """The text that the hook injects."""
        payload |= {"hook_event_name": name, "cwd": event.cwd, "agent_id": event.subagent}
        payload["session_id"] = event.session.removeprefix(f"{event.host}:")
        if self.in_process:
            host = hosts.load(event.host)
            request = host.request(host.events[name], payload)
            return self.user.call("hook", caller="agent", **request)["text"]
        done = self.user.run("hook", name, "--host", event.host, input=json.dumps(payload))
        self.gave_up += bool(done.stderr)
        return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    def run(self, event):
        """What the hooks say before a command, and after it."""
        call = {"tool_name": "Bash", "tool_input": {"command": event.command}}
        before = self.fire(event, "PreToolUse", **call)
        if event.host == "codex":  # its hook gets no status
            bare = event.output.split("Output:\n", 1)[-1]
            return before, self.fire(event, "PostToolUse", tool_response=bare, **call)
        if event.failed:
            return before, self.fire(event, "PostToolUseFailure", error=event.output, **call)
        return before, self.fire(
            event, "PostToolUse", tool_response={"stdout": event.output}, **call
        )


def stored(user):
    return closing(apsw.Connection(str(user.home / "sessions.db"), apsw.SQLITE_OPEN_READONLY))


def events_for(user):
    """Another scratch user reads the whole history, to learn what happened in it."""
    with scratch_user() as reader:
        reader.env["QUIRE_MODEL_ENABLED"] = "false"
        history.install(reader)
        reader.call("store.sync")
        with stored(reader) as db:
            rows = json.dumps([row[:-1] for row in db.execute(EVENTS)])
    return [Event(*row) for row in json.loads(rows.replace(str(reader.folder), str(user.folder)))]


def replay(player, events):
    """Each event, with what was injected before and after it."""
    session = None
    for event in events:
        if event.prompt or event.session != session:
            player.advance(event.time, embed=bool(event.prompt))
        session = event.session
        if event.prompt:
            yield event, player.fire(event, "UserPromptSubmit", prompt=event.prompt), ""
        else:
            yield event, *player.run(event)


def report_commands(played):
    heard, met, helped = defaultdict(str), defaultdict(list), Counter()
    warnings, needless, fixes = 0, 0, 0
    for event, before, after in played:
        conversation = event.session, event.subagent
        heard[conversation] += before + after
        failures = [name for name, it in FAILURES.items() if re.search(it, event.output)]
        warnings += bool(before)
        needless += bool(before) and not (event.failed or failures)
        fixes += bool(after)
        for name in (each for each in failures if event.session not in met[each]):
            met[name].append(event.session)
            helped[name] += len(met[name]) > 2 and bool(
                re.search(FAILURES[name], heard[conversation])
            )
    later = {name: len(sessions[2:]) for name, sessions in met.items()}
    share("third and later meetings, warned or given the fix", helped.total(), sum(later.values()))
    for name, total in later.items():
        share(f"    {name}", helped[name], total)
    share("warnings on commands that then succeeded", needless, warnings)
    print(f"commands: {len(played)}, with a fix after {fixes}")


def report_prompts(played):
    def is_chore(prompt):
        return CHORE_WORDS.issuperset(re.findall(r"[\w']+", prompt.lower()))

    for name, wanted in {"assent and chores": True, "other prompts": False}.items():
        texts = [text for event, text, _ in played if is_chore(event.prompt) == wanted]
        share(f"{name} that get an injection", sum(map(bool, texts)), len(texts))


def report_questions(player):
    player.advance("9999", embed=True)
    tally = Counter()
    with stored(player.user) as db:
        for question in history.labels("questions"):
            cwd = f"{player.user.folder}{question['project']}"
            asking = Event("", "claude", str(uuid.uuid4()), None, cwd)
            text = player.fire(asking, "UserPromptSubmit", prompt=question["query"])
            ids = re.findall(r"^- \[([^,\]]+)", text, re.MULTILINE)
            messages = "".join(db.execute(TEXT, (each,)).get for each in ids)
            kind = question["kind"] if question["kind"] in ("command", "unanswerable") else "other"
            found = any(phrase in messages for phrase in question["phrases"])
            tally[kind, bool(text) if kind == "unanswerable" else found] += 1
    for kind, name in {
        "other": "answerable questions, bar commands, whose answer is brought",
        "command": "questions for a command whose answer is brought",
        "unanswerable": "unanswerable questions that get an injection",
    }.items():
        share(name, tally[kind, True], tally[kind, True] + tally[kind, False])


def share(name, part, whole):
    print(f"{name}: {part} of {whole}" + (f" ({part / whole:.2f})" if whole else ""))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="print each injection, to be judged")
    parser.add_argument("--only", choices=("commands", "prompts"))
    parser.add_argument(
        "--in-process", action="store_true", help="start no process for a hook, which is quicker"
    )
    options = parser.parse_args()

    with scratch_user() as user:
        user.env["QUIRE_MODEL_ENABLED"] = str(options.only != "commands").lower()
        user.env["QUIRE_HOOK_TIMEOUT"] = "10"  # speed has a benchmark of its own
        for name in history.MAIN_LINES:
            history.clone(user, name)
        events = events_for(user)
        if options.only:
            events = [each for each in events if bool(each.prompt) == (options.only == "prompts")]
        player = Player(user, in_process=options.in_process)
        played = list(replay(player, events))
        for event, *texts in played if options.show else ():
            if any(texts):
                print(f"\n{event.time} {(event.prompt or event.command)[:300]!r}", *texts, sep="\n")
        if options.only != "prompts":
            report_commands([each for each in played if each[0].command])
        if options.only != "commands":
            report_prompts([each for each in played if each[0].prompt])
            report_questions(player)
        print(f"hooks that gave up waiting: {player.gave_up}")


if __name__ == "__main__":
    main()
