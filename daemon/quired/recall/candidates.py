"""Finding the documents worth ranking, by keyword and by meaning."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from quire_protocol.methods.recall import LayerName
from quired.db.database import Database, as_json
from quired.recall.index import Index, document_id
from quired.recall.layers import Selection
from quired.recall.model import Model, Vector
from quired.recall.words import match_expression

_DEPTH = 200


@dataclass
class Candidate:
    document: int
    shelf: str
    title: str
    labels: str
    text: str
    keyword: float | None = None
    similarity: float | None = None


class Candidates:
    def __init__(self, db: Database, index: Index) -> None:
        self._db = db
        self._index = index
        self._loaded: tuple[int, np.ndarray, np.ndarray, np.ndarray] | None = None

    def gather(
        self,
        selections: Mapping[LayerName, Selection],
        terms: list[str],
        meaning: tuple[Model, Vector] | None,
        limit: int,
    ) -> list[Candidate]:
        depth = max(_DEPTH, limit * 2)
        keyword: dict[int, float] = {}
        similarity: dict[int, float] = {}
        for layer, selection in selections.items():
            if terms:
                keyword |= self._by_keyword(layer, selection, terms, depth)
            if meaning:
                similarity |= self._by_meaning(layer, selection, *meaning)
        nearest = sorted(similarity, key=similarity.__getitem__, reverse=True)[:depth]
        rows = self._db.rows(_DOCUMENTS, (as_json([*keyword, *nearest]),))
        return [
            Candidate(
                document,
                shelf,
                title,
                labels,
                text,
                keyword.get(document),
                similarity.get(document),
            )
            for document, shelf, title, labels, text in rows
        ]

    def _by_keyword(
        self, layer: LayerName, selection: Selection, terms: list[str], depth: int
    ) -> dict[int, float]:
        bindings = {
            "match": match_expression(terms),
            "layer": document_id(layer, 0),
            "shelves": as_json(selection.shelves),
            "only": None if selection.only is None else as_json(selection.only),
            "without": as_json(selection.without),
            "depth": depth,
        }
        return dict(self._db.rows(_MATCHES, bindings))

    def _by_meaning(
        self, layer: LayerName, selection: Selection, model: Model, query: Vector
    ) -> dict[int, float]:
        if self._loaded is None or self._loaded[0] != self._index.generation:
            generation, rows = self._index.generation, self._db.rows(_VECTORS, (model.version,))
            matrix = np.frombuffer(b"".join(row[2] for row in rows), np.float32)
            self._loaded = (
                generation,
                np.array([row[0] for row in rows], np.int64),
                np.array([row[1] for row in rows], np.str_),
                matrix.reshape(len(rows), len(query)),
            )
        _, documents, shelves, matrix = self._loaded
        wanted = (documents % 4 == document_id(layer, 0)) & np.isin(shelves, selection.shelves)
        wanted &= ~np.isin(documents // 4, selection.without)
        if selection.only is not None:
            wanted &= np.isin(documents // 4, selection.only)
        scores = matrix[wanted] @ query
        order = np.argsort(scores)
        return dict(zip(documents[wanted][order].tolist(), scores[order].tolist(), strict=True))


_MATCHES = """
    SELECT d.id, -bm25(documents_fts, 3, 2, 1, 1) AS score
    FROM documents_fts CROSS JOIN documents AS d ON d.id = documents_fts.rowid
    WHERE documents_fts MATCH :match AND d.id % 4 = :layer
      AND d.shelf IN (SELECT value FROM json_each(:shelves))
      AND (:only IS NULL OR d.id / 4 IN (SELECT value FROM json_each(:only)))
      AND d.id / 4 NOT IN (SELECT value FROM json_each(:without))
    ORDER BY score DESC LIMIT :depth
"""
_VECTORS = """
    SELECT d.id, d.shelf, v.vector
    FROM chunks AS c JOIN documents AS d ON d.id = c.document JOIN vectors AS v USING (digest)
    WHERE (SELECT value FROM progress WHERE name = 'model') = ?
"""
_DOCUMENTS = """
    SELECT id, shelf, title, labels, text FROM documents
    WHERE id IN (SELECT value FROM json_each(?))
"""
