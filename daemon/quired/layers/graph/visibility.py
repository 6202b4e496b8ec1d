"""Which rows of the graph a request sees, as conditions in SQL."""

from dataclasses import dataclass
from typing import Self

from quired.projects.views import View


@dataclass(frozen=True)
class Visibility:
    own: str
    """The owner of the nearest store."""
    outer: str | None = None
    """The owner of the store behind it, whose entities a nearer one of the same name hides."""
    at: str | None = None
    """The moment to look at. None is the present."""

    @classmethod
    def of(cls, view: View, at: str | None = None) -> Self:
        own, *outer = dict.fromkeys(store.owner for store in view.stores)
        return cls(own, next(iter(outer), None), at)

    @property
    def owners(self) -> list[str]:
        return [self.own] if self.outer is None else [self.own, self.outer]

    def bind(self, **more: object) -> dict[str, object]:
        return {"own": self.own, "outer": self.outer, "at": self.at, **more}

    def believed(self, row: str) -> str:
        if self.at is None:
            return f"{row}.known_to IS NULL"
        return f"{row}.known_from <= :at AND ({row}.known_to IS NULL OR {row}.known_to > :at)"

    @property
    def entity(self) -> str:
        """The condition on `graph_entities AS e`."""
        return self._sees("e", "e.name")

    @property
    def relation(self) -> str:
        """The condition on `graph_relations AS r`. A hidden entity's relations are hidden too."""
        return self._sees("r", "r.source, r.target")

    def _sees(self, row: str, names: str) -> str:
        # The `+` keeps the planner from preferring the owner's index to a narrower one.
        return f"""
            {self.believed(row)} AND (+{row}.owner = :own OR +{row}.owner = :outer AND NOT EXISTS (
                SELECT 1 FROM graph_entities AS nearer
                WHERE nearer.name IN ({names}) AND +nearer.owner = :own
                  AND {self.believed("nearer")}
            ))
        """
