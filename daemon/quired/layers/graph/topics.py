"""`graph compact`: a Markdown copy of each durable entity, for people to read. Never indexed."""

import hashlib
import json
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from quire_protocol.errors import QuireError
from quire_protocol.methods.graph import Entity, Relation
from quire_protocol.methods.graph_upkeep import Compacted, CompactParams
from quired.core.files import remove_durably, write_atomically
from quired.core.lifetime import Lifetime
from quired.core.text import decode_text, folded, slug, unix_newlines
from quired.db.database import Database, as_json
from quired.layers.graph.digests import digest
from quired.layers.graph.reader import GraphReader
from quired.layers.graph.walks import FORWARD
from quired.projects.registry import Projects
from quired.projects.store import Store
from quired.projects.views import View

DURABLE = ("project", "concept", "reference", "preference", "standard")
_MARK = "---\ngenerated_by: quire graph compact\n"
"""How a topic starts. It is ours to change only while it is a text that this home wrote."""


@dataclass
class Topics:
    _db: Database
    _reader: GraphReader
    _projects: Projects
    _lifetime: Lifetime

    def write(self, store: Store, *, create: bool = True) -> Compacted:
        files = {path: _topic_in(path) for path in sorted((store.path / "topics").glob("*.md"))}
        found = {path: text for path, text in files.items() if text is not None}
        wanted = self._wanted(store, [path.stem for path in files.keys() - found.keys()])
        wanted = {path: text for path, text in wanted.items() if create or path in found}
        digests = [digest(text) for text in wanted.values()]
        self._db.execute(_REMEMBER, (store.owner, as_json(digests)))
        ours = set(self._db.column(_WRITTEN, (store.owner,)))

        done = Compacted([], [], [], [], [])
        for path in found | wanted:
            self._lifetime.raise_if_stopping()
            if path in found and digest(found[path]) not in ours:
                done.kept.append(str(path))
            elif path not in wanted:
                remove_durably(path)
                done.removed.append(str(path))
            elif found.get(path) == wanted[path]:
                done.unchanged.append(str(path))
            else:
                write_atomically(path, wanted[path].encode())
                done.written.append(str(path))
        return done

    def refresh(self, owner: str) -> list[str]:
        """Bring up to date the topics that there are, in every checkout. Returns those kept."""
        return [
            path
            for store in self._projects.stores()
            if store.owner == owner and store.trusted and store.reachable
            if (store.path / "topics").is_dir() and not (store.path / "topics").is_symlink()
            for path in self.write(store, create=False).kept
        ]

    def _wanted(self, store: Store, taken: list[str]) -> dict[Path, str]:
        graph = self._reader.of_owner(store.owner)
        entities = graph.describe(graph.typed(*DURABLE), "all")
        stems = _stems([each.name for each in entities], taken)
        outgoing = defaultdict(list)
        for relation in graph.relations(FORWARD, stems):
            outgoing[relation.source].append(relation)
        return {
            store.path / "topics" / f"{stems[each.name]}.md": unix_newlines(
                render(each, outgoing[each.name], stems)
            )
            for each in entities
        }


def compact(params: CompactParams, view: View, topics: Topics) -> Compacted:
    folder = view.store.path / "topics"
    view.store.require_reachable()
    if folder.is_symlink() or (folder / "sessions").is_symlink():
        raise QuireError("path_denied", f"{folder} or its sessions/ is a link. Remove the link.")
    done = topics.write(view.store)
    # Quire writes none of these files, so only a person's word removes them.
    if params.older_than is not None and not view.agent:
        oldest = time.time() - params.older_than * 86400
        for path in sorted(folder.glob("sessions/*.md")):
            if path.is_file() and path.lstat().st_mtime < oldest:
                remove_durably(path)
                done.pruned.append(str(path))
    return done


def render(entity: Entity, relations: list[Relation], stems: dict[str, str]) -> str:
    sections = {
        "Truths": [f"{key}: {value}" for key, value in entity.truths.items()],
        "Observations": entity.observations or [],
        "Relations": [
            f"{each.relation_type} [[{stems.get(each.target, each.target)}]]" for each in relations
        ],
    }
    # A JSON string is also a YAML one.
    name, kind = (
        json.dumps(each, ensure_ascii=False) for each in (entity.name, entity.entity_type)
    )
    parts = [f"{_MARK}title: {name}\ntype: {kind}\n---", f"# {' '.join(entity.name.split())}"]
    for heading, lines in sections.items():
        if lines:
            items = ("- " + line.replace("\n", "\n  ") for line in lines)
            parts += [f"## {heading}", "\n".join(items)]
    return "\n\n".join(parts) + "\n"


def _stems(names: list[str], taken: list[str]) -> dict[str, str]:
    """A file name for each entity, distinct even where the disk ignores case and accents' forms."""

    plain = {name: slug(folded(name), 100, keep="_") for name in names}
    uses = Counter([*plain.values(), *map(folded, taken), ""])
    return {
        name: stem
        if uses[stem] == 1
        else f"{stem or 'topic'}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        for name, stem in plain.items()
    }


def _topic_in(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    text = decode_text(path.read_bytes(), "replace")
    return text if text.startswith(_MARK) else None


_REMEMBER = "INSERT OR IGNORE INTO graph_topics SELECT ?, value FROM json_each(?)"
_WRITTEN = "SELECT digest FROM graph_topics WHERE owner = ?"
