"""The first import of many transcripts, against a bare loop that parses and fills FTS5.

The transcripts are invented, half Claude Code's and half Codex's, with words drawn from a Zipf
distribution. `--file-megabytes 500` shows the memory that one large file takes.
"""

import argparse
import os
import subprocess
import threading
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apsw
import msgspec
import numpy as np

from benchmarks.timing import Timings, milliseconds, scratch_user
from tests.harness import User

Json = dict[str, Any]


class Words:
    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        letters = np.array(list("etaoinshrdlucmfwypvbgk"))
        vocabulary = np.array(
            ["".join(self._random.choice(letters, 2 + min(n, 9000) % 9)) for n in range(50_000)]
        )
        self._stream = vocabulary[self._random.zipf(1.2, 2_000_000) % len(vocabulary)].tolist()

    def text(self, median_words: int) -> str:
        length = min(int(self._random.lognormal(np.log(median_words), 1)) + 1, 5000)
        start = self._random.integers(len(self._stream) - length)
        words = self._stream[start : start + length]
        return "\n".join(" ".join(words[at : at + 12]) for at in range(0, length, 12))


def claude_turn(words: Words, session: str, cwd: str) -> Iterator[Json]:
    def line(role: str, block: Json, **more: Any) -> Json:
        message: Json = {"role": role, "content": [block]}
        if role == "assistant":
            usage = {"input_tokens": 4, "cache_read_input_tokens": 30_000, "output_tokens": 90}
            message |= {"id": uuid.uuid4().hex, "model": "a-model", "usage": usage}
        common = {"sessionId": session, "cwd": cwd, "gitBranch": "main", "version": "2.1.0"}
        ids = {"uuid": str(uuid.uuid4()), "parentUuid": None, "timestamp": now()}
        return {"type": role, "message": message} | common | ids | more

    yield line("user", {"type": "text", "text": words.text(20)})
    for step in range(6):
        if step % 3 == 0:
            yield line("assistant", {"type": "text", "text": words.text(40)})
        call, output = f"toolu_{uuid.uuid4().hex}", words.text(150)
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": words.text(15)}}
        yield line("assistant", use)
        result = {"type": "tool_result", "tool_use_id": call, "content": output}
        yield line("user", result, toolUseResult={"stdout": output})


def codex_turn(words: Words, session: str, cwd: str) -> Iterator[Json]:
    def line(kind: str, **payload: Any) -> Json:
        return {"timestamp": now(), "type": kind, "payload": payload}

    def talk(role: str, event: str, text: str) -> Iterator[Json]:
        yield line("response_item", type="message", role=role, content=[{"text": text}])
        yield line("event_msg", type=event, message=text)

    yield line("turn_context", turn_id=str(uuid.uuid4()), cwd=cwd, model="a-model")
    yield from talk("user", "user_message", words.text(20))
    for step in range(6):
        if step % 3 == 0:
            yield from talk("assistant", "agent_message", words.text(40))
        call, output = f"call_{uuid.uuid4().hex}", words.text(150)
        arguments = msgspec.json.encode({"cmd": words.text(15)}).decode()
        yield line(
            "response_item", type="function_call", name="exec", call_id=call, arguments=arguments
        )
        yield line("event_msg", type="exec_command_end", call_id=call, aggregated_output=output)
        yield line("response_item", type="function_call_output", call_id=call, output=output)
        usage = {"input_tokens": 30_000, "output_tokens": 90}
        totals = {"total_tokens": time.monotonic_ns()}
        info = {"last_token_usage": usage, "total_token_usage": totals}
        yield line("event_msg", type="token_count", info=info)


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime())


def write_transcripts(user: User, total: int, each: int) -> list[Path]:
    words, paths = Words(), []
    for number in range(max(total // each, 1)):
        session, cwd = str(uuid.uuid4()), f"/projects/p{number % 20}"
        if number % 2:
            turn, name = codex_turn, f".codex/sessions/rollout-2026-01-01T00-00-00-{session}.jsonl"
        else:
            turn, name = claude_turn, f".claude/projects/p{number % 20}/{session}.jsonl"
        paths.append(user.folder / name)
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        with paths[-1].open("wb") as file:
            while file.tell() < each:
                file.write(msgspec.json.Encoder().encode_lines(turn(words, session, cwd)))
    return paths


def text_in(record: Json) -> str | None:
    """What Quire indexes of an invented record."""
    if payload := record.get("payload"):
        return payload.get("message") or payload.get("arguments") or payload.get("output")
    block = record["message"]["content"][0]
    return block.get("text") or block.get("content") or block["input"]["command"]


def bare_loop(paths: list[Path], database: Path) -> None:
    connection = apsw.Connection(str(database))
    connection.pragma("journal_mode", "wal")
    connection.pragma("synchronous", "normal")
    connection.execute("CREATE VIRTUAL TABLE texts USING fts5 (text)")
    for path in paths:
        with path.open("rb") as file, connection:
            texts = filter(None, (text_in(msgspec.json.decode(line)) for line in file))
            connection.executemany("INSERT INTO texts VALUES (?)", ((t[:10_000],) for t in texts))
    connection.close()


def megabytes_in_use(pid: int) -> float:
    """Of the daemon and its children."""
    table = subprocess.run(["ps", "-axo", "pid=,ppid=,rss="], capture_output=True, check=True)
    rows = [list(map(int, line.split())) for line in table.stdout.splitlines()]
    return sum(rss for own, parent, rss in rows if pid in (own, parent)) / 1000


def import_all(user: User, searches: Timings | None, memory: list[float]) -> None:
    done = threading.Event()

    def watch() -> None:
        while not done.wait(1):
            memory.append(megabytes_in_use(user.pid))
            if searches is not None:
                searches.append(milliseconds(lambda: user.call("search", query="a deploy")))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        with user.connect(timeout=None) as daemon:
            daemon.call("v1.store.sync")
    finally:
        done.set()
        watcher.join()


def seconds_until_found(user: User, path: Path) -> float:
    word = f"w{uuid.uuid4().hex}"
    line = {"type": "user", "uuid": word, "message": {"role": "user", "content": word}}
    with user.connect() as daemon:
        start = time.perf_counter()
        with path.open("ab") as file:
            file.write(msgspec.json.encode(line) + b"\n")
        while not daemon.call("v1.search", query=word)["hits"]:
            time.sleep(0.02)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--file-megabytes", type=float, default=2)
    parser.add_argument("--searching", action="store_true", help="search once a second meanwhile")
    options = parser.parse_args()
    with scratch_user(model=False) as user:
        paths = write_transcripts(
            user, options.megabytes * 10**6, int(options.file_megabytes * 1e6)
        )
        print(f"{len(paths)} files, {sum(map(os.path.getsize, paths)) / 1e6:,.0f} MB", flush=True)
        floor = milliseconds(lambda: bare_loop(paths, user.folder / "bare.db")) / 1000
        searches, memory = Timings() if options.searching else None, list[float]()
        measure = milliseconds(lambda: import_all(user, searches, memory)) / 1000
        print(f"from a cold start until `sync` returns: {measure:.1f} s")
        print(f"    bare loop: {floor:.1f} s")
        print(f"    ratio: {measure / floor:.2f}")
        print(f"most memory: {max(memory, default=0):.0f} MB")
        if searches:
            print(f"a search meanwhile: {searches}")
        print(f"sessions.db: {os.path.getsize(user.home / 'sessions.db') / 1e6:,.0f} MB")
        delays = [seconds_until_found(user, paths[0]) for _ in range(10)]
        print(f"an appended line is found after {max(delays):.2f} s at most, in 10 tries")


if __name__ == "__main__":
    main()
