"""Records, notes and entities, in the one form in which they are compared."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from quire_protocol.methods.recall import LayerName
from quire_protocol.methods.records import RecordFilter
from quire_protocol.text import short_id
from quired.core.batching import batched
from quired.core.lifetime import Lifetime
from quired.db.database import as_json
from quired.index.index import Index
from quired.index.layers import Document
from quired.index.model import Models, Vector
from quired.index.vectors import Vectors
from quired.layers.graph.reader import EntityRow, GraphReader
from quired.layers.records.catalog import Catalog, Version
from quired.layers.records.rows import digest_of
from quired.projects.store import Store
from quired.projects.views import View

_SLICE = 200


@dataclass(frozen=True, kw_only=True, eq=False)
class Item:
    key: str
    id: str
    """A record's id or an entity's name."""
    kind: str
    store: Store
    document: Document
    layer: LayerName
    for_agents: bool = True
    files: frozenset[str] = frozenset()
    """Those that its receipts cite."""
    related: frozenset[str] = frozenset()
    """The ids of what it is already said to be related to."""

    @property
    def is_record(self) -> bool:
        return self.layer == "records"

    @property
    def reference(self) -> str:
        """What `quire show` takes."""
        return short_id(self.id) if self.is_record else self.id

    @property
    def label(self) -> str:
        return f"{self.reference} “{self.document.title}”" if self.is_record else self.id

    @cached_property
    def text(self) -> str:
        return f"{self.document.title}\n{self.document.text}"

    @cached_property
    def digest(self) -> str:
        return digest_of(self.text)[:16]


def record_key(record_id: str) -> str:
    return f"record:{record_id}"


def entity_key(row: int) -> str:
    return f"entity:{row}"


@dataclass
class Items:
    """Reads the items that are in force and in view."""

    _catalog: Catalog
    _reader: GraphReader
    _index: Index
    _models: Models
    _vectors: Vectors
    _lifetime: Lifetime

    def everything(self, view: View) -> list[Item]:
        graph = self._reader.of(view)
        related: dict[str, set[str]] = {}
        for relation in graph.all_relations():
            related.setdefault(relation.source, set()).add(relation.target)
        records = self._records(self._catalog.matching(view, RecordFilter()))
        return records + self._entities(view, graph.everything(), related)

    def with_keys(self, view: View, keys: Collection[str]) -> dict[str, Item]:
        def ids(layer: str) -> list[str]:
            return [key.removeprefix(f"{layer}:") for key in keys if key.startswith(f"{layer}:")]

        where = f"v.record_id IN {_IDS}"
        versions = self._catalog.matching(view, RecordFilter(), where, ids=as_json(ids("record")))
        numbers = as_json(list(map(int, ids("entity"))))
        rows = self._reader.of(view).rows(f"e.id IN {_IDS}", ids=numbers)
        return {item.key: item for item in self._records(versions) + self._entities(view, rows, {})}

    def meanings(self, items: list[Item]) -> Iterator[Vector]:
        """The vector of each item's opening: the index's, unless it has not got that far yet."""
        model = self._models.load()
        for layer, group in groupby(items, lambda item: item.layer):
            documents = [item.document for item in group]
            stored = self._vectors.of(model, layer, [document.item for document in documents])
            for document in documents:
                if document.item in stored:
                    yield stored[document.item]
                else:
                    self._lifetime.raise_if_stopping()
                    yield model.embed(model.chunks(document.title, document.text)[0])

    def _records(self, versions: list[Version]) -> list[Item]:
        documents = self._documents("records", [each.row for each in versions])
        return [
            Item(
                key=record_key(each.record.id),
                id=each.record.id,
                kind=each.record.kind,
                store=each.store,
                document=documents[each.row],
                layer="records",
                for_agents=each.record.access == "agent",
                files=frozenset(source.file for source in each.record.sources if source.file),
                related=frozenset([*each.record.related, *each.record.supersedes]),
            )
            for each in versions
            if each.row in documents
        ]

    def _entities(
        self, view: View, rows: list[EntityRow], related: dict[str, set[str]]
    ) -> list[Item]:
        stores = {store.owner: store for store in view.stores}
        documents = self._documents("graph", [row.id for row in rows])
        return [
            Item(
                key=entity_key(row.id),
                id=row.name,
                kind=row.type,
                layer="graph",
                store=stores[row.owner],
                document=documents[row.id],
                related=frozenset(related.get(row.name, ())),
            )
            for row in rows
            if row.id in documents
        ]

    def _documents(self, layer: LayerName, numbers: list[int]) -> dict[int, Document]:
        return {
            document.item: document
            for batch in batched(numbers, _SLICE)
            for document in self._index.layers[layer].documents(batch)
        }


_IDS = "(SELECT value FROM json_each(:ids))"
