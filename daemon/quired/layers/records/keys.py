"""Records that are in force under one key. Quire never writes them, but a merge can."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from quire_protocol.text import short_id
from quired.core.text import folded
from quired.layers.records.catalog import Catalog, Version
from quired.projects.views import View


class KeyConflict(NamedTuple):
    holders: list[Version]

    def __str__(self) -> str:
        named = (f"“{each.record.title}” ({short_id(each.record.id)})" for each in self.holders)
        return f"{' and '.join(named)} are in force under one key, {self.holders[0].record.key!r}"


def key_conflicts(catalog: Catalog, view: View) -> list[KeyConflict]:
    holders = defaultdict(list)
    for each in catalog.sharing_a_key(view):
        if each.record.standing == "active":
            holders[each.store.key, folded(each.record.key or "")].append(each)
    return [KeyConflict(each) for each in holders.values() if len(each) > 1]


def conflict_notices(catalog: Catalog, view: View, ids: Collection[str]) -> list[str]:
    """What to tell whoever is handed these records."""
    return [
        f"{conflict}. They may disagree, until a person archives all but one."
        for conflict in (key_conflicts(catalog, view) if ids else [])
        if any(each.record.id in ids for each in conflict.holders)
    ]
