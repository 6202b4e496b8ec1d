"""A checkout's branches. They are read again only when git's own files have changed."""

import hashlib
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from quire_protocol.errors import QuireError
from quired.core.files import signature_of
from quired.git.command import git
from quired.git.objects import git_folders

_USUAL_MAIN_LINES = ("main", "master", "trunk", "develop")
_FORMAT = "--format=%(HEAD)%00%(objectname)%00%(refname)%00%(symref)"
_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"
# A file system's clock is coarse, so a second change this soon after one may leave no mark.
_RACY_SECONDS = 0.1


@dataclass(frozen=True)
class Refs:
    root: Path
    branch: str | None
    """The one that is checked out."""
    head: str | None
    main_line: str | None
    main_tips: tuple[str, ...]
    """The main line here, and as it was last fetched."""
    shallow: bool
    index: Path
    digest: str
    """It changes whenever a branch does."""


class RefReader:
    def __init__(self) -> None:
        self._known: dict[Path, tuple[list[str], Refs]] = {}

    def of(self, root: Path) -> Refs | None:
        """None if git knows no repository there, or refuses it."""
        try:
            top = next((each for each in (root, *root.parents) if (each / ".git").exists()), None)
            if top is None or not root.is_dir():
                return None
            own, common = map(Path, git_folders(top))
            stats = _stats(own, common)
            marks = list(map(signature_of, stats))
            if root in self._known and self._known[root][0] == marks:
                return self._known[root][1]
            settled = all(abs(time.time() - each.st_ctime) > _RACY_SECONDS for each in stats)
            refs = _read(root, own, common)
        except (OSError, ValueError, QuireError):
            return None
        if settled:
            self._known[root] = (marks, refs)
        return refs


def branch_name(ref: str) -> str:
    """`fix/tax`, for `refs/heads/fix/tax` and for `refs/remotes/origin/fix/tax`."""
    return ref.split("/", 3)[3] if ref.startswith(_REMOTE) else ref.removeprefix(_LOCAL)


def _read(root: Path, own: Path, common: Path) -> Refs:
    listed = git(root, "for-each-ref", _FORMAT, _LOCAL, _REMOTE)
    rows = [line.split("\0") for line in listed.decode(errors="replace").split("\n") if line]
    tips = {ref: commit for _, commit, ref, _ in rows}
    current = next((ref for mark, _, ref, _ in rows if mark == "*"), None)
    head = tips[current] if current else None
    if head is None:
        with suppress(QuireError):  # there is no commit yet
            head = git(root, "rev-parse", "--verify", "HEAD").decode().strip()
    main = _main_line(tips, {ref: target for _, _, ref, target in rows if target})
    holders = (f"{_LOCAL}{main}", f"{_REMOTE}origin/{main}", f"{_REMOTE}upstream/{main}")
    main_tips = tuple(dict.fromkeys(tips[ref] for ref in holders if ref in tips))
    shallow = (common / "shallow").exists()
    return Refs(
        root=root,
        branch=current and branch_name(current),
        head=head,
        main_line=main if main_tips else None,
        main_tips=main_tips,
        shallow=shallow,
        index=own / "index",
        digest=hashlib.sha256(listed + f"{head}{shallow}".encode()).hexdigest()[:16],
    )


def _main_line(tips: dict[str, str], symbolic: dict[str, str]) -> str | None:
    """The remote's default branch, or one with a usual name, or the only one that there is."""
    for remote in ("upstream", "origin"):
        if default := symbolic.get(f"{_REMOTE}{remote}/HEAD"):
            return branch_name(default)
    for name in _USUAL_MAIN_LINES:
        if f"{_LOCAL}{name}" in tips or f"{_REMOTE}origin/{name}" in tips:
            return name
    names = {branch_name(ref) for ref in tips if ref.startswith(_LOCAL)}
    return names.pop() if len(names) == 1 else None


def _stats(own: Path, common: Path) -> list[os.stat_result]:
    """Git writes a ref by renaming a file, which also marks the folder that it is in."""
    paths = [f"{own}/HEAD", f"{own}/reftable"]
    paths += [f"{common}/{name}" for name in ("packed-refs", "reftable", "shallow")]
    paths += [folder for top in (_LOCAL, _REMOTE) for folder, _, _ in os.walk(common / top)]
    return [os.stat(path) for path in paths if os.path.exists(path)]
