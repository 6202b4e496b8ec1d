"""Changing the graph. Every write is an `Edit`: one transaction, made at one moment."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar, cast

import apsw
from msgspec.structs import asdict

from quire_protocol.method import P, Params
from quire_protocol.methods.graph import Relation
from quire_protocol.times import stamp
from quired.core.home import Home
from quired.db.database import Database
from quired.index.words import subword_terms
from quired.layers.graph.archive import SkillDump
from quired.layers.graph.items import ENTITY_CHARACTERS, NAME, OBSERVATION, STAGED, TRUTH
from quired.layers.graph.reader import EntityRow, GraphReader, VisibleGraph
from quired.projects.store import GLOBAL
from quired.projects.views import View

T = TypeVar("T")


class Edit:
    """The steps of a change. They check nothing: what is allowed is for the caller to decide."""

    def __init__(self, connection: apsw.Connection) -> None:
        self.now = stamp()
        self._connection = connection
        self._updated: dict[int, str] = {}
        self._reworded: set[int] = set()
        self._labels: dict[int, str | None] = {}

    def sql(self, statement: str, **bindings: object) -> list[Any]:
        return self._connection.execute(statement, {"now": self.now, **bindings}).fetchall()

    def touch(self, entity: int, *, at: str | None = None, words: bool = False) -> None:
        """Note that the entity has changed, and whether its observations have."""
        self._updated[entity] = max(at or self.now, self._updated.get(entity, ""))
        if words:
            self._reworded.add(entity)

    def reindex(self, entity: int) -> None:
        """Index the entity again, without counting that as a change to it."""
        self._updated.setdefault(entity, "")
        self._reworded.add(entity)

    def refile(self, entity: int) -> None:
        """Have the index look again at those of the entity's parts that are items."""
        self.sql(_FEED_PARTS, entity=entity)

    def create(
        self, owner: str, name: str, kind: str, since: str | None = None, until: str | None = None
    ) -> int:
        row = (owner, name, kind, since or self.now, until)
        self._connection.execute(_CREATE, row)
        entity = self._connection.last_insert_rowid()
        self.touch(entity, at=since)
        if until is None:
            self._labels[entity] = f"{name}\n{kind}".casefold()
        return entity

    def remove(self, row: EntityRow) -> None:
        self.sql(_END_RELATIONS_OF, owner=row.owner, name=row.name, everywhere=row.owner == GLOBAL)
        self.sql(_END_TRUTHS, entity=row.id, key=None, deleted=True)
        self.sql("UPDATE graph_entities SET known_to = :now WHERE id = :id", id=row.id)
        self.sql(_FILE_OLDER_AS_PAST, entity=row.id)
        self.touch(row.id, words=True)
        self._labels[row.id] = None

    def erase(self, entity: int) -> None:
        """Delete an entity's rows, and with them its past."""
        self.sql("DELETE FROM graph_entities WHERE id = :id", id=entity)
        self.touch(entity, words=True)
        self._labels[entity] = None

    def observations(self, entity: int) -> dict[int, str]:
        """Every observation that the entity has now, by id, oldest first."""
        return dict(self.sql(_OBSERVATIONS, entity=entity))

    def observe(self, entity: int, contents: Iterable[str]) -> None:
        self.observe_dated(entity, [(content, self.now, None) for content in contents])

    def observe_dated(self, entity: int, lines: list[tuple[str, str, str | None]]) -> None:
        """Append observations, each with the times from and until which it was believed."""
        if lines:
            self._connection.executemany(_OBSERVE, [(entity, *line) for line in lines])
            self.touch(entity, at=max(end or start for _, start, end in lines), words=True)

    def revise(self, entity: int, observation: int, content: str) -> None:
        self.sql(_REVISE, id=observation, content=content)
        self.touch(entity, words=True)

    def retract(self, entity: int, observations: Iterable[int]) -> None:
        for each in observations:
            self.sql("UPDATE graph_observations SET known_to = :now WHERE id = :id", id=each)
            self.touch(entity, words=True)

    def truth(self, entity: int, key: str) -> str | None:
        return next((value for (value,) in self.sql(_TRUTH, entity=entity, key=key)), None)

    def set_truth(self, entity: int, key: str, value: str) -> None:
        if self.truth(entity, key) != value:
            self.sql(_END_TRUTHS, entity=entity, key=key, deleted=False)
            self.sql(_SET_TRUTH, entity=entity, key=key, value=value)
        self.touch(entity)

    def unset_truth(self, entity: int, key: str) -> bool:
        ended = bool(self.sql(_END_TRUTHS, entity=entity, key=key, deleted=True))
        if ended:
            self.touch(entity)
        return ended

    def link(self, owner: str, relation: Relation) -> None:
        self.sql(_LINK, owner=owner, **asdict(relation))

    def unlink(self, owner: str, relation: Relation) -> bool:
        return bool(self.sql(_UNLINK, owner=owner, **asdict(relation)))

    def set_skill(self, entity: int, skill: SkillDump) -> None:
        self.sql(_SET_SKILL, entity=entity, **asdict(skill))
        self.touch(entity, at=skill.installed_at)

    def finish(self) -> None:
        """Bring what is derived from the changed entities up to date."""
        execute, many = self._connection.execute, self._connection.executemany
        many(_RECOUNT, [(entity,) for entity in self._reworded])
        many(_UPDATED, self._updated.items())
        texts = {row: text for entity in self._reworded for row, text in self._words(entity)}
        for statement in (*_FILE_PAST, _FEED):
            many(statement, [(entity,) for entity in self._updated])
        # Last, and in order of id: FTS5 writes a new segment whenever either is not so.
        for row, text in sorted(texts.items()):
            execute("DELETE FROM graph_words WHERE rowid = ?", (row,))
            if text:
                execute(_INDEX_WORDS, (row, text, subword_terms(text)))
        for entity, label in sorted(self._labels.items()):
            if label is None:
                execute("DELETE FROM graph_labels WHERE rowid = ?", (entity,))
            else:
                execute("INSERT INTO graph_labels (rowid, label) VALUES (?, ?)", (entity, label))

    def _words(self, entity: int) -> list[tuple[int, str]]:
        """The new rows of `graph_words`. An older observation has one under its negated id."""
        lines, older = self.sql(NEWER_OBSERVATIONS, entity=entity), []
        if (size := sum(len(line) for _, line in lines)) > ENTITY_CHARACTERS:
            for number, line in lines:
                if size > ENTITY_CHARACTERS // 2:
                    self.sql(_FILE_AS_OLDER, id=number)
                    older.append((-number, line))
                    size -= len(line)
        return [*older, (entity, "\n".join(line for _, line in lines[len(older) :]))]


class Editor:
    def __init__(self, home: Home, db: Database) -> None:
        self._db = db
        self._read_only = home.read_only

    def apply(self, change: Callable[[Edit], T]) -> T:
        """Run `change` on the database thread. If it raises, nothing has changed."""

        def transaction(connection: apsw.Connection) -> T:
            edit = Edit(connection)
            result = change(edit)
            edit.finish()
            return result

        return self._db.write(transaction)

    def reindex_outdated(self) -> None:
        """Index again the entities that a migration has named."""

        def reindex(edit: Edit) -> None:
            for (entity,) in edit.sql("DELETE FROM graph_outdated RETURNING entity"):
                edit.reindex(entity)

        if not self._read_only and self._db.value("SELECT 1 FROM graph_outdated LIMIT 1"):
            self.apply(reindex)


def editing(change: Callable[[P, VisibleGraph, Edit], T]) -> Callable[..., T]:
    """The handler of a method that is one change to the graph in view, and nothing else."""

    def handler(params: Params, view: View, reader: GraphReader, editor: Editor) -> T:
        return editor.apply(partial(change, cast(P, params), reader.of(view)))

    return handler


_CREATE = """
    INSERT INTO graph_entities (owner, name, type, updated_at, known_from, known_to)
    VALUES (?1, ?2, ?3, ?4, ?4, ?5)
"""
_UPDATED = "UPDATE graph_entities SET updated_at = max(updated_at, ?2) WHERE id = ?1"
_RECOUNT = """
    UPDATE graph_entities SET observations = (
        SELECT count(*) FROM graph_observations WHERE entity = ?1 AND known_to IS NULL
    ) WHERE id = ?1
"""
NEWER_OBSERVATIONS = """
    SELECT o.id, content FROM graph_entities AS e
    CROSS JOIN graph_observations AS o INDEXED BY graph_observations_filed ON o.entity = e.id
    WHERE e.id = :entity AND e.known_to IS NULL
      AND o.filed IN ('entity', 'past') AND o.known_to IS NULL
    ORDER BY o.id
"""
_FILE_AS_OLDER = "UPDATE graph_observations SET filed = 'older' WHERE id = :id"
_FILE_OLDER_AS_PAST = """
    UPDATE graph_observations SET filed = 'past' WHERE entity = :entity AND filed = 'older'
"""
_FILE_PAST = [
    f"""
    UPDATE {table} SET filed = 'past' WHERE entity = ?1 AND filed = 'entity' AND (
        known_to IS NOT NULL OR known_from < (SELECT updated_at FROM graph_entities WHERE id = ?1)
    )
    """
    for table in ("graph_observations", "graph_truths")
]
_IS_STAGED = f"owner GLOB '{STAGED}*'"
_FEED = f"""
    REPLACE INTO graph_changes (item)
    SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM graph_entities WHERE id = ?1 AND {_IS_STAGED})
    UNION ALL
    SELECT {NAME} + id FROM graph_entities
    WHERE id = ?1 AND updated_at > known_from AND NOT {_IS_STAGED}
"""
_FEED_PARTS = f"""
    REPLACE INTO graph_changes (item)
    SELECT {OBSERVATION} + id FROM graph_observations WHERE entity = :entity AND filed != 'entity'
    UNION ALL SELECT {TRUTH} + id FROM graph_truths WHERE entity = :entity AND filed != 'entity'
"""
_INDEX_WORDS = "INSERT INTO graph_words (rowid, text, terms) VALUES (?, ?, ?)"

_OBSERVATIONS = """
    SELECT id, content FROM graph_observations WHERE entity = :entity AND known_to IS NULL
    ORDER BY id
"""
_OBSERVE = """
    INSERT INTO graph_observations (entity, content, known_from, known_to) VALUES (?, ?, ?, ?)
"""
_REVISE = """
    INSERT INTO graph_observations (entity, content, revised_as, known_from, known_to)
    SELECT entity, content, id, known_from, :now FROM graph_observations WHERE id = :id;
    UPDATE graph_observations SET content = :content, known_from = :now WHERE id = :id
"""

_TRUTH = "SELECT value FROM graph_truths WHERE entity = :entity AND known_to IS NULL AND key = :key"
_SET_TRUTH = """
    INSERT INTO graph_truths (entity, key, value, known_from) VALUES (:entity, :key, :value, :now)
"""
_END_TRUTHS = """
    UPDATE graph_truths SET known_to = :now, deleted = :deleted
    WHERE entity = :entity AND known_to IS NULL AND (:key IS NULL OR key = :key) RETURNING 1
"""

_SET_SKILL = """
    REPLACE INTO graph_skills (entity, body, source, version, installed_at, whole_source)
    VALUES (:entity, :body, :source, :version, coalesce(:installed_at, :now), :whole_source)
"""

_RELATION_BY_ENDS = """
    graph_relations WHERE source = :source AND target = :target AND type = :relation_type
    AND +owner = :owner AND known_to IS NULL
"""
_LINK = f"""
    INSERT INTO graph_relations (owner, source, target, type, known_from)
    SELECT :owner, :source, :target, :relation_type, :now
    WHERE NOT EXISTS (SELECT 1 FROM {_RELATION_BY_ENDS})
"""
_UNLINK = f"""
    UPDATE graph_relations SET known_to = :now WHERE id IN (SELECT id FROM {_RELATION_BY_ENDS})
    RETURNING 1
"""
# A global entity takes the projects' relations with it, unless they mean an entity of their own.
_END_RELATIONS_OF = """
    UPDATE graph_relations AS r SET known_to = :now
    WHERE (source = :name OR target = :name) AND known_to IS NULL
      AND (+owner = :owner OR :everywhere AND NOT EXISTS (
          SELECT 1 FROM graph_entities AS e
          WHERE e.name = :name AND +e.owner = r.owner AND e.known_to IS NULL
      ))
"""
