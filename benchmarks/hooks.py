"""A whole hook process, with the model on, against Python's own start."""

import argparse
import itertools
import json
import os
import random
import signal
import sys
import uuid

from benchmarks.timing import in_turns, process, report, scratch_user
from tests.harness import QUIRE

SUBJECTS = ["invoice", "cart", "login", "cache", "queue", "schema", "deploy", "search", "upload"]
ASPECTS = ["retries", "timeouts", "rounding", "encoding", "ordering", "limits", "logging", "paging"]
FILLER = "the service keeps one entry for each request and drops it when the worker is done"


def sentence(chance, number):
    subject, aspect = chance.choice(SUBJECTS), chance.choice(ASPECTS)
    return (
        f"The {subject} {aspect} of module{number}: {' '.join(chance.sample(FILLER.split(), 10))}."
    )


def fill(user, records, messages):
    chance = random.Random(0)
    folder = user.home / "global/records"
    folder.mkdir(parents=True)
    texts = [sentence(chance, number) for number in range(records)]
    for number, text in enumerate(texts):
        kind = "preference" if number % 50 == 0 else "fact"
        front = f'id = "{uuid.uuid4()}"\ntitle = "{text.partition(":")[0]}"\nkind = "{kind}"'
        (folder / f"{number}.md").write_text(f"+++\n{front}\n+++\n{text}\n")
    for _ in range(messages // 50):
        user.claude_transcript(*(sentence(chance, chance.randrange(records)) for _ in range(50)))
    user.run("sync", "--wait")
    return texts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1000)
    parser.add_argument("--messages", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=40)
    size = parser.parse_args()

    with scratch_user() as user:
        user.home.mkdir(mode=0o700)
        user.repository()
        texts = fill(user, size.records, size.messages)
        answered = []

        def hook(event, prompts=("",)):
            prompts = itertools.cycle(prompts)

            def run():
                # A new conversation each time, so that nothing is left out as seen before.
                sent = {
                    "session_id": str(uuid.uuid4()),
                    "cwd": str(user.cwd),
                    "prompt": next(prompts),
                }
                done = process(user, QUIRE, "hook", event, input=json.dumps(sent))()
                answered.append("failed" if done.stderr else "text" if done.stdout else "nothing")

            return run

        bare = process(user, sys.executable, "-c", "pass")
        questions = [f"what about {text.partition(':')[0].lower()}?" for text in texts]
        for name, work in {
            "prompt hook, related prompts": hook("UserPromptSubmit", questions),
            "prompt hook, an unrelated prompt": hook("UserPromptSubmit", ["write a haiku on rain"]),
            "start hook": hook("SessionStart"),
        }.items():
            answered.clear()
            measure, floor = in_turns(work, bare, rounds=size.rounds)
            report(name, measure, "python -c pass", floor)
            print("    answers:", {each: answered.count(each) for each in sorted(set(answered))})

        pid = user.pid
        os.kill(pid, signal.SIGSTOP)
        try:
            [hung] = in_turns(hook("UserPromptSubmit", questions), rounds=5, warm_up=0)
        finally:
            os.kill(pid, signal.SIGCONT)
        print(f"prompt hook, hung daemon: {hung}")


if __name__ == "__main__":
    main()
