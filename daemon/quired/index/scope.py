"""The documents that a search may return, as arrays. Everything is filtered before it is cut."""

from collections.abc import Mapping
from datetime import datetime, time
from functools import cached_property
from typing import NamedTuple

import numpy as np

from quire_protocol.methods.recall import LayerName
from quired.db.database import Database, as_json
from quired.index.column_cache import ColumnCache, Ids, Mask
from quired.index.layers import Selection, is_from_repository, key_of
from quired.index.periods import Period
from quired.index.storing import partition_name
from quired.index.vectors import CodeColumns

Selections = Mapping[LayerName, Selection]

BEFORE, ITSELF = 1, 2
"""Rows of `SearchScope.around`."""


class Runs(NamedTuple):
    """The distinct commands in a scope, in the order of their identities."""

    identities: Ids
    latest: Ids
    counts: Ids
    failures: Ids


class SearchScope:
    """It holds until the column cache next changes."""

    def __init__(self, db: Database, column_cache: ColumnCache, selections: Selections) -> None:
        self._db = db
        self.documents, self.chunks = column_cache.documents, column_cache.chunks
        self.nearest = self._numbers({name: s.nearest for name, s in selections.items()})
        """The partitions of the current project."""
        self._nearest_table = _table(self.nearest)
        self.visible = self._on(
            {name: s.partitions for name, s in selections.items() if s.only is None}
        )
        for name, selection in selections.items():
            if selection.only:
                only = self._ids(name, selection.only)
                self.visible[only] = self._on({name: selection.partitions})[only]
            if selection.without:
                self.visible[self._ids(name, selection.without)] = False
        self.runs = self._hide_repeated_commands()
        self.size = int(np.count_nonzero(self.visible))
        from_repository = "repository" in selections and is_from_repository(self.documents["key"])
        self.repository_size = int(np.count_nonzero(self.visible & from_repository))
        words = self.documents["length"].sum(where=self.visible)
        self.mean_length = float(words) / (self.size or 1) or 1

    @cached_property
    def following(self) -> Ids:
        """The message after each document."""
        previous = self.documents["previous"]
        following = np.zeros(self.documents.size, np.int32)
        in_thread = previous * (self.documents["run"] == 0)
        following[in_thread] = np.arange(self.documents.size, dtype=np.int32)
        following[0] = 0
        following[self.runs.latest] = following[previous[self.runs.latest]]
        return following

    @cached_property
    def visible_chunks(self) -> Mask:
        """Less those of empty documents, whose vector is faintly like every short query."""
        worded = self.visible & (self.documents["length"] > 0)
        return worded.take(self.chunks["document"], mode="clip")

    @cached_property
    def codes(self) -> CodeColumns:
        return [self.chunks[name] for name in self.chunks if name.startswith("signs")]

    @cached_property
    def turns(self) -> tuple[int, int]:
        return self.speakers(self.visible)

    def speakers(self, documents: Ids | Mask) -> tuple[int, int]:
        """How many of `documents` are the user's, and how many the assistant's."""
        roles = self.documents["role"][documents]
        return int(np.count_nonzero(roles > 0)), int(np.count_nonzero(roles < 0))

    def members(self, documents: Ids) -> Ids:
        """Those of `documents` that are in the scope, once each and in ascending order."""
        ordered = np.sort(documents[documents < self.documents.size])
        wanted = self.visible[ordered]
        wanted[1:] &= ordered[1:] != ordered[:-1]
        return ordered[wanted]

    def around(self, documents: Ids) -> Ids:
        """Five rows: two before each document, itself, and two after. 0 where there is none."""
        previous, following = self.documents["previous"], self.following
        before, after = previous[documents], following[documents]
        around: Ids = np.stack([previous[before], before, documents, after, following[after]])
        around *= self.visible[around]
        return around

    def is_during(self, periods: list[Period], documents: Ids | slice = slice(None)) -> Mask:
        minutes = self.documents["minute"][documents]
        found = np.zeros(len(minutes), np.bool_)
        for period in periods:
            start, end = (int(datetime.combine(day, time()).timestamp()) // 60 for day in period)
            found |= (start <= minutes) & (minutes < end)
        return found

    def is_nearest(self, documents: Ids) -> Mask:
        return self._nearest_table.take(self.documents["shelf"][documents], mode="clip")

    def documents_of(self, values: Mapping[int, float]) -> dict[int, float]:
        """From values by key to values by visible document. A command's go to its latest run."""
        found: dict[int, float] = {}
        for key, document in self._db.rows(_BY_KEY, (as_json(list(values)),)) if values else ():
            if document < self.documents.size:
                at = self.among_runs(document)
                standing = document if at is None else int(self.runs.latest[at])
                if self.visible[standing]:
                    found[standing] = max(values[key], found.get(standing, 0))
        return found

    def among_runs(self, document: int) -> int | None:
        """The place in `runs` of a command, or of the repeat that stands for it."""
        identity = self.documents["identity"][document]
        at = int(np.searchsorted(self.runs.identities, identity))
        return at if identity in self.runs.identities[at : at + 1] else None

    def _hide_repeated_commands(self) -> Runs:
        """Only the latest run stays visible, or a thousand of `npm test` would fill any pool."""
        facts = self.documents
        commands = np.flatnonzero(self.visible & (facts["run"] > 0))
        commands = commands[np.argsort(facts["minute"][commands], kind="stable")[::-1]]
        identities, firsts, kinds, counts = np.unique(
            facts["identity"][commands], return_index=True, return_inverse=True, return_counts=True
        )
        self.visible[commands] = False
        self.visible[commands[firsts]] = True
        failures = np.bincount(kinds[facts["run"][commands] > 1], minlength=len(counts))
        return Runs(identities, commands[firsts], counts, failures)

    def _ids(self, layer: LayerName, items: list[int]) -> Ids:
        keys = as_json([key_of(layer, item) for item in items])
        ids = np.fromstring(self._db.value(_IDS, (keys,)) or "", np.int64, sep=",")
        return ids[ids < self.documents.size]

    def _on(self, partitions: Mapping[LayerName, list[str]]) -> Mask:
        return _table(self._numbers(partitions)).take(self.documents["shelf"], mode="clip")

    def _numbers(self, partitions: Mapping[LayerName, list[str]]) -> list[int]:
        names = [
            partition_name(layer, partition)
            for layer, each in partitions.items()
            for partition in each
        ]
        return self._db.column(_NUMBERS, (as_json(names),)) if names else []


def _table(numbers: list[int]) -> Mask:
    """True at each of `numbers`. Its last place is false, and stands for every higher number."""
    table = np.zeros(max(numbers, default=0) + 2, np.bool_)
    table[numbers] = True
    return table


_NUMBERS = "SELECT id FROM names WHERE name IN (SELECT value FROM json_each(?))"
_BY_KEY = "SELECT key, id FROM documents WHERE key IN (SELECT value FROM json_each(?))"
_IDS = "SELECT group_concat(id) FROM documents WHERE key IN (SELECT value FROM json_each(?))"
