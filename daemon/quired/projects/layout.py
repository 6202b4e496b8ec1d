"""Which checkout a folder is in, read from the file system alone."""

import fcntl
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from quired.git.objects import git_folders
from quired.projects.store import IN_TREE, MANIFEST


class Layout(NamedTuple):
    root: Path
    main: Path
    """If `root` is a linked worktree, the main checkout or bare repository; otherwise `root`."""
    git_dir: Path | None
    """The folder that holds the repository's objects and settings."""


def find_layout(folder: Path) -> Layout | None:
    """The nearest folder, from `folder` upwards, that has a `.git` or a `.quire` store."""
    here = real_path(folder)
    while True:
        if os.path.exists(f"{here}/.git") and here != real_path(os.path.expanduser("~")):
            return _git_layout(Path(here))
        if os.path.exists(f"{here}/{IN_TREE}/{MANIFEST}") and not is_bare(here):
            return Layout(Path(here), Path(here), None)
        if here == (here := os.path.dirname(here)):
            return None


def real_path(folder: str | Path) -> str:
    """The one name of a folder: without links, and in the letter case that it has on disk."""
    if sys.platform == "darwin":
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                name = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024))
            finally:
                os.close(descriptor)
            return os.fsdecode(name.partition(b"\0")[0])
    return os.path.realpath(folder)


def git_dir_of(root: Path) -> Path:
    """Where the repository of a checkout is kept. A bare one is its own folder."""
    return Path(git_folders(root)[0]) if os.path.exists(root / ".git") else root


def is_bare(folder: str | Path) -> bool:
    """A bare repository may hold a store, but is reached only through its worktrees."""
    return os.path.isfile(f"{folder}/HEAD") and os.path.isdir(f"{folder}/objects")


def _git_layout(root: Path) -> Layout:
    if os.path.isdir(own := root / ".git") and not os.path.exists(f"{own}/commondir"):
        return Layout(root, root, own)
    own = git_dir_of(root)
    with suppress(OSError, ValueError):  # it is a main checkout or a submodule
        common = Path(real_path(own / (own / "commondir").read_text().strip()))
        # Git's own record of the worktree must point back, or any archive could claim to be one.
        back = own / (own / "gitdir").read_text().strip()
        if real_path(back.parent) == str(root):
            return Layout(root, common.parent if common.name == ".git" else common, common)
    return Layout(root, root, own)
