"""The files and the commits that HEAD leads to, as git has stored them."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from quired.core.files import signature
from quired.git.command import git
from quired.git.formats import as_lines, parse_batch

_MARKED = [
    f":(attr:linguist-{mark}{value})"
    for mark in ("vendored", "generated")
    for value in ("", "=true")
]
_REGULAR = (b"100644", b"100755")
_BLOB_SIZE = re.compile(rb"^(\w+) blob (\d+)$", re.MULTILINE)


def git_folders(root: Path) -> tuple[str, str]:
    """A checkout's own git folder, and the one that it shares with its other worktrees."""
    own = f"{root}/.git"
    if link := _read(own):
        own = os.path.join(root, link.removeprefix("gitdir:").strip())
    return own, os.path.join(own, _read(f"{own}/commondir"))


def head_state(root: Path) -> str | None:
    """A text that changes whenever HEAD may have. It runs no git. None if `root` is no checkout."""
    folder, common = git_folders(root)
    if not (head := _read(f"{folder}/HEAD")):
        return None
    if not head.startswith("ref: refs/"):
        return head
    if commit := _read(f"{common}/{head.removeprefix('ref: ')}"):
        return commit
    tables = f"{common}/packed-refs", f"{common}/reftable/tables.list", f"{folder}/reftable"
    return " ".join([head, *(signature(each) or "" for each in tables)])


def latest_commits(root: Path, count: int) -> list[str]:
    """None at all if HEAD has no commit yet."""
    return git(root, "rev-list", f"-{count}", "--ignore-missing", "HEAD", "--").decode().split()


def files(root: Path, commit: str) -> dict[str, str]:
    """The blob of each file, by path. Links and submodules are left out."""
    entries = (each.partition(b"\t") for each in git(root, "ls-tree", "-rz", commit).split(b"\0"))
    return {
        path.decode(errors="replace"): about.rpartition(b" ")[2].decode()
        for about, _, path in entries
        if about.startswith(_REGULAR)
    }


def marked_foreign(root: Path) -> set[str]:
    """The files that `.gitattributes` calls vendored or generated."""
    return set(git(root, "ls-files", "-z", "--", *_MARKED).decode(errors="replace").split("\0"))


def sizes(root: Path, blobs: Collection[str]) -> dict[str, int]:
    """Of those of `blobs` that this clone has."""
    printed = git(root, "cat-file", "--batch-check", stdin=as_lines(blobs)) if blobs else b""
    return {blob.decode(): int(size) for blob, size in _BLOB_SIZE.findall(printed)}


def contents(root: Path, blobs: Collection[str]) -> dict[str, bytes]:
    """Of those of `blobs` that this clone has."""
    printed = git(root, "cat-file", "--batch", stdin=as_lines(blobs)) if blobs else b""
    return parse_batch(blobs, printed)


def _read(path: str) -> str:
    """The first line of a regular file, or ''."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096).strip())
    except OSError:
        return ""
