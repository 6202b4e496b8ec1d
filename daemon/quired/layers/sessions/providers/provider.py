"""What Quire must know about an agent in order to find its transcripts."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from quire_protocol.address import agent_path
from quired.core.files import signature_of
from quired.layers.sessions.reading.batches import Transcript
from quired.layers.sessions.reading.calls import Toolset
from quired.layers.sessions.reading.formats import FileFormat
from quired.layers.sessions.reading.reader import Reader


class Provider:
    source: ClassVar[str]
    version: ClassVar[int] = 1
    """Raise it when a release reads more from the same files: they are then read again."""
    toolset: ClassVar[Toolset]
    resume: ClassVar[tuple[str, ...]] = ()
    """The command, if any, that resumes a `{session}`, named without our prefix, or a `{path}`."""
    homes: ClassVar[tuple[str, ...]]
    """Where the agent's own folder may be, each for `agent_path`."""
    inside: ClassVar[tuple[str, ...]]
    """The roots in the agent's own folder. Nothing else is looked at: logins are kept there."""
    depth: ClassVar[int] = 8
    """How many folders can lie between a root and a transcript."""
    layout: ClassVar[Mapping[str, type[Reader]]]
    """The reader for each pattern of a path below a root. The first that matches counts."""

    def roots(self, environment: Mapping[str, str]) -> list[Path]:
        """Where the agent keeps transcripts, going by `environment`. They need not exist."""
        folders = (agent_path(home, environment) for home in self.homes)
        return [root for folder in folders for root in self.roots_in(folder)]

    def file_format(self, path: str) -> FileFormat:
        """How the messages in `path`, one of its transcripts, are kept."""
        readers = (reader for at, reader in self.layout.items() if re.search(f"/{at}$", path))
        return next(readers, Reader).file_format

    def successor(self, path: str) -> str | None:
        """A file that, if it exists, holds the same transcript in a later or fuller form."""
        return None

    def roots_in(self, folder: str) -> list[Path]:
        return [Path(os.path.expanduser(folder), name) for name in self.inside]

    def transcripts(self, root: Path, below: Path) -> Iterator[Transcript]:
        """Those at or under `below`, which is `root` or a path in it."""
        for path in _files(str(below), self.depth):
            name = path[len(str(root)) + 1 :] or root.name
            reader = next((self.layout[at] for at in self.layout if re.fullmatch(at, name)), None)
            if not reader or os.path.exists(self.successor(path) or ""):
                continue
            try:
                if stat.S_ISREG((found := os.stat(path)).st_mode):
                    mark = signature_of(found)
                    yield Transcript(path, self.source, reader, mark, found.st_mtime, found.st_size)
            except OSError:
                continue  # it has just gone


def _files(path: str, depth: int) -> Iterator[str]:
    try:
        entries = list(os.scandir(path))
    except NotADirectoryError:
        yield path
    except OSError:
        return
    else:
        # A name that is not UTF-8 could not be stored.
        for entry in (each for each in entries if not re.search("[\udc80-\udcff]", each.name)):
            # Only a link costs a `stat`. Through `os.path`, a looping one is no error.
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):
                yield entry.path
            elif depth:
                yield from _files(entry.path, depth - 1)
