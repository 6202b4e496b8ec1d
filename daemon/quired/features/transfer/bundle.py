"""What every reader yields, and the one import takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from quire_protocol.errors import QuireError
from quire_protocol.methods.archives import Contents, ImportFormat, Remark
from quired.core.abandonment import raise_if_abandoned
from quired.core.secrets import redact
from quired.core.text import map_texts, well_formed
from quired.features.usage.accesses import Tally
from quired.layers.graph.archive import EntityDump, GraphDump, RelationDump, excess, label
from quired.layers.records.history import PastVersion
from quired.layers.records.markdown import Malformed

T = TypeVar("T")


class Entry(Struct, omit_defaults=True):
    """A record, or a plain note."""

    path: str
    """What the source calls it. A note keeps this as its name, once that is shown to be plain."""
    markdown: str | None
    """None if its file has vanished, and only its past is left."""
    versions: list[PastVersion] = []
    usage: Tally | None = None
    private: bool = False
    """It was kept out of its project's `.quire/`, and stays out of the one that it comes to."""


class Bundle(Struct):
    format: ImportFormat
    source_scope: str | None = None
    """Set for an archive. Another tool's store has no scope of ours, and goes where it is put."""
    root_commit: str | None = None
    records: list[Entry] = []
    notes: list[Entry] = []
    graph: GraphDump = field(default_factory=GraphDump)
    left_out: list[Remark] = []
    warnings: list[Remark] = []

    def leave_out(self, item: object, reason: str) -> None:
        self.left_out.append(Remark(storable(str(item)), storable(reason)))

    def warn(self, item: object, reason: str) -> None:
        self.warnings.append(Remark(storable(str(item)), storable(reason)))

    @contextmanager
    def attempting(self, item: object) -> Iterator[None]:
        """Read one item. If it is at fault, it is named in the report, and the others go on."""
        raise_if_abandoned()
        try:
            yield
        except OSError as error:
            self.leave_out(item, f"it cannot be read: {error.strerror}")
        except (QuireError, Malformed, ValueError, msgspec.ValidationError) as error:
            self.leave_out(item, str(error).rstrip("."))

    def contents(self) -> Contents:
        entities = [each for each in self.graph.entities if not each.known_to]
        return Contents(
            records=sum(each.markdown is not None for each in self.records),
            notes=sum(each.markdown is not None for each in self.notes),
            entities=len(entities),
            observations=sum(not part.known_to for each in entities for part in each.observations),
            truths=sum(not part.known_to for each in entities for part in each.truths),
            relations=sum(not each.known_to for each in self.graph.relations),
        )

    def leave_out_excess(self) -> None:
        """Drop and name what is longer than the graph takes. The rest of its entity comes over."""

        def fits(item: EntityDump | RelationDump) -> bool:
            if cause := excess(item):
                self.leave_out(label(item), cause)
            return cause is None

        for entity in filter(excess, self.graph.entities):
            bare = EntityDump(entity.name[:80], "")
            observations, truths = entity.observations, entity.truths
            entity.observations = [o for o in observations if fits(replace(bare, observations=[o]))]
            entity.truths = [each for each in truths if fits(replace(bare, truths=[each]))]
        self.graph.entities = list(filter(fits, self.graph.entities))
        self.graph.relations = list(filter(fits, self.graph.relations))

    def remove_secrets(self) -> None:
        graph = self.graph
        self.records = [self._redacted(each.path, each) for each in self.records]
        self.notes = [self._redacted(each.path, each) for each in self.notes]
        graph.entities = [self._redacted(each.name, each) for each in graph.entities]
        graph.relations = [self._redacted(each.source, each) for each in graph.relations]

    def _redacted(self, name: str, item: T) -> T:
        raise_if_abandoned()
        plain = msgspec.to_builtins(item)
        if (clean := map_texts(storable, plain)) == plain:
            return item
        self.warn(name, "what looks like a secret in it, or is not text, has been replaced")
        return msgspec.convert(clean, type(item))


def storable(text: str) -> str:
    return redact(well_formed(text))
