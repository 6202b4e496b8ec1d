"""The receipt states of records, for whoever shows or ranks them."""

from collections.abc import Hashable, Iterable
from typing import Any

from quire_protocol.errors import QuireError
from quire_protocol.methods.recall import ReceiptState
from quired.receipts.judge import Judge, worst
from quired.receipts.worktree import Worktree
from quired.records.catalog import Version
from quired.stores.views import View


class Receipts:
    def __init__(self) -> None:
        self._cache: dict[Hashable, Any] = {}

    def states(self, view: View, versions: Iterable[Version]) -> dict[int, ReceiptState]:
        """The state of each version, by its row. A file that is untouched costs one `lstat`."""
        judge = self.judge(view) if view.place else None
        return {
            each.row: worst(
                check for source in each.record.sources for check in judge.checks(source)
            )
            if judge and each.store.root
            else "untracked"
            for each in versions
        }

    def judge(self, view: View, *, rehash: bool = False) -> Judge:
        """A judge for one request, in the working tree that it comes from."""
        if view.place is None:
            raise QuireError(
                "not_initialized",
                "Files are cited within a project, and none is in view. Run this in a git"
                " repository, without --global, or run `quire init --project` first.",
            )
        return Judge(Worktree(view.place.root, None if rehash else self._cache))


def heading(version: Version, state: ReceiptState) -> dict[str, Any]:
    """The fields of a `CheckedRecord`."""
    named = {n: getattr(version.record, n) for n in ("id", "title", "kind", "scope", "path")}
    return {**named, "receipt_state": state, "untrusted": not version.store.trusted}
