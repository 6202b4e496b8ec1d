"""Quire's own bare repository, through which it reads and writes the remote."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from quire_protocol import limits
from quire_protocol.errors import QuireError
from quired.core.files import make_folder
from quired.core.text import decode_text
from quired.git.command import own_git
from quired.git.formats import as_lines, parse_batch

BRANCH = "quire"
_FETCHED = f"refs/remotes/origin/{BRANCH}"
_OUTGOING = "refs/heads/outgoing"
_SECONDS = 120
# A commit is on the disk before memory.db names it, and no git is left running behind us.
_SETTINGS = ("-c", "core.fsync=committed", "-c", "gc.autoDetach=false")


class Tree(NamedTuple):
    """The files of a commit, by path."""

    texts: dict[str, str]
    unreadable: dict[str, str]
    """With the cause."""


class Mirror:
    def __init__(self, path: Path, check_in: Callable[[], None]) -> None:
        self._path = path
        self._check_in = check_in
        self._trees: dict[str | None, Tree] = {None: Tree({}, {})}
        self._blobs: dict[str, bytes] = {}

    def prepare(self) -> None:
        """Create it, or clear away what a git that was killed has left."""
        make_folder(self._path)
        for lock in (*self._path.glob("*.lock"), *self._path.glob("refs/**/*.lock")):
            lock.unlink(missing_ok=True)
        self._git("init", "--quiet", "--bare", "--template=")

    def fetch(self, url: str) -> str | None:
        """The remote's latest commit, if it has one."""
        # As a pattern, since git takes it amiss if a branch that is named does not exist.
        wanted = f"+refs/heads/{BRANCH}*:{_FETCHED}*"
        self._git("fetch", "--prune", "--no-tags", "--", url, wanted)
        return self._line("for-each-ref", "--format=%(objectname)", _FETCHED) or None

    def push(self, url: str, commit: str) -> None:
        self._git("push", "--quiet", "--", url, f"{commit}:refs/heads/{BRANCH}")

    def common_ancestor(self, one: str | None, other: str | None) -> str | None:
        if one == other or not (one and other):
            return one and other
        try:
            return self._line("merge-base", one, other)
        except QuireError as error:
            self._check_in()
            if error.code == "timeout":
                raise
            return None  # they are unrelated, or one was lost with an earlier mirror

    def has_had(self, pattern: str) -> bool:
        """Whether any commit has a file that matches."""
        with suppress(QuireError):  # nothing has been fetched yet
            return bool(self._line("log", "--all", "-1", "--format=%h", "--", pattern))
        return False

    def tree(self, commit: str | None) -> Tree:
        if commit and commit not in self._trees:
            self._trees[commit] = self._read_tree(commit)
        return self._trees[commit]

    def commit(self, parent: str | None, changes: Mapping[str, str | None], subject: str) -> str:
        """It names neither the person nor the machine."""
        script = [
            f"reset {_OUTGOING}\ncommit {_OUTGOING}\nmark :1\n".encode(),
            f"committer Quire <> {int(time.time())} +0000\n".encode(),
            _data(subject),
            f"from {parent}\n".encode() if parent else b"",
        ]
        for path, text in sorted(changes.items(), key=lambda change: change[1] is not None):
            if text is None:
                script.append(b"D %s\n" % _quoted(path))
            else:
                script.append(b"M 100644 inline %s\n%s" % (_quoted(path), _data(text)))
        stream = b"".join([*script, b"\nget-mark :1\ndone\n"])
        made = self._git("fast-import", "--quiet", "--force", "--done", stdin=stream)
        return made.decode().strip()

    def _read_tree(self, commit: str) -> Tree:
        tree, blobs = Tree({}, {}), {}
        for entry in self._git("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
            details, _, name = entry.partition(b"\t")
            path, (mode, _, blob, size) = name.decode(errors="replace"), details.decode().split()
            if not mode.startswith("100"):
                tree.unreadable[path] = "it is not a regular file"
            elif int(size) > limits.RECORD_BYTES and not path.endswith(".json"):
                tree.unreadable[path] = f"it has over {limits.RECORD_BYTES:,} bytes"
            else:
                blobs[path] = blob
        if new := {*blobs.values()} - self._blobs.keys():
            self._blobs |= parse_batch(new, self._git("cat-file", "--batch", stdin=as_lines(new)))
        for path, blob in blobs.items():
            try:
                tree.texts[path] = decode_text(self._blobs[blob])
            except UnicodeDecodeError:
                tree.unreadable[path] = "the text is not UTF-8"
        return tree

    def _line(self, *arguments: str) -> str:
        return self._git(*arguments).decode().strip()

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        command = ("--git-dir=.", *_SETTINGS, *arguments)
        return own_git(self._path, *command, stdin=stdin, timeout=_SECONDS, check_in=self._check_in)


def _data(text: str) -> bytes:
    return b"data %d\n%s\n" % (len(text.encode()), text.encode())


def _quoted(path: str) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
