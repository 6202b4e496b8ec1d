"""Vectors at two precisions: a bit for each dimension in memory, and a byte in the database."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

from quire_protocol.methods.recall import LayerName
from quired.db.database import Database, as_json
from quired.recall.layers import key_of, layer_and_item
from quired.recall.mirror import Ids, Scores
from quired.recall.model import Model, Vector

Signs = NDArray[np.uint8]
Stored = NDArray[np.int8]

_SLICE = 2000


def quantised(vector: Vector) -> Stored:
    """`vector`, scaled to fill a byte. Cosines do not depend on the scale."""
    scaled: Vector = vector * (127 / (np.abs(vector).max() or 1))
    return np.rint(scaled).astype(np.int8)


def signs(stored: bytes) -> bytes:
    return np.packbits(np.frombuffer(stored, np.int8) > 0).tobytes()


def differing_signs(rows: Signs, query: Vector) -> Scores:
    """The Hamming distances: the quickest measure, and the roughest."""
    bits = np.packbits(query > 0)
    return _against(bits, rows, "hamming", dtype="bin8")


def estimated_cosines(rows: Signs, query: Vector) -> Scores:
    """From the whole query and the signs of the rows, to within about 0.04."""
    weights = quantised(query)
    ones = np.unpackbits(rows, axis=1, count=len(query)).view(np.int8)
    dots = _against(weights, ones, "dot")
    # A unit vector's mean absolute component is sqrt(2 / (pi * dimensions)).
    scale = math.sqrt(math.pi / 2 / len(query)) * float(np.abs(query).max()) / 127
    estimates: Scores = (2 * dots - int(weights.sum())) * scale
    return estimates


def cosines(rows: Stored, query: Vector) -> Scores:
    return 1 - _against(quantised(query), rows, "cosine")


def unit(rows: Stored) -> Vector:
    floats = rows.astype(np.float32)
    scaled: Vector = floats / np.linalg.norm(floats, axis=-1, keepdims=True).clip(1)
    return scaled


class Vectors:
    """Reads the stored vectors."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def read(self, vectors: Ids, dimensions: int) -> Stored:
        """These rows of `vectors`. One that has just gone is all zeros."""
        wanted, places = np.unique(vectors, return_inverse=True)
        rows = np.zeros((len(wanted), dimensions), np.int8)
        for start in range(0, len(wanted), _SLICE):
            ids, joined = self._db.rows(_BY_ID, (as_json(wanted[start:][:_SLICE].tolist()),))[0]
            if ids:
                found = np.searchsorted(wanted, np.fromstring(ids, np.int64, sep=","))
                rows[found] = np.frombuffer(joined, np.int8).reshape(len(found), dimensions)
        return rows[places]

    def of(self, model: Model, layer: LayerName, items: Collection[int]) -> dict[int, Vector]:
        """The vector of the first chunk of each of `items` that `model` has embedded."""
        keys = [key_of(layer, item) for item in items]
        return {
            layer_and_item(key)[1]: unit(np.frombuffer(vector, np.int8))
            for start in range(0, len(keys), _SLICE)
            for key, vector in self._db.rows(
                _BY_KEY, (as_json(keys[start : start + _SLICE]), model.version)
            )
        }


def _against(one: NDArray[Any], rows: NDArray[Any], metric: Any, **options: Any) -> Scores:
    measures = simsimd.cdist(one[None], rows, metric, out_dtype="float32", **options)
    return np.asarray(measures).ravel()


# One row, since for each row that it reads Python gives up its lock and queues for it again.
_BY_ID = """
    SELECT group_concat(id), CAST(group_concat(vector, '') AS BLOB) FROM vectors
    WHERE id IN (SELECT value FROM json_each(?))
"""
_BY_KEY = """
    SELECT key, v.vector
    FROM documents AS d
    JOIN chunks AS c ON c.id = d.first_chunk JOIN vectors AS v ON v.id = c.vector
    WHERE key IN (SELECT value FROM json_each(?))
      AND (SELECT value FROM progress WHERE name = 'model') = ?
"""
