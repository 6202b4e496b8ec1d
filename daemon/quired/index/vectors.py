"""Vectors at two precisions: a bit for each dimension in memory, and a byte in the database."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

from quire_protocol.methods.recall import LayerName
from quired.core.batching import batched
from quired.db.database import Database, as_json
from quired.index.column_cache import Ids, Scores
from quired.index.layers import key_of, layer_and_item
from quired.index.model import Model, TextVectors, Vector

Codes = NDArray[np.uint8]
CodeColumns = Sequence[NDArray[np.uint64]]
"""The signs of many vectors: the first 64 of each, then the next 64, and so on."""
Stored = NDArray[np.int8]

_SLICE = 2000
_ROWS_AT_ONCE = 256
_SCAN_ROWS = 131_072
"""So many at a time stay in the processor's cache."""
_WORD_DIMENSIONS = 256
"""A word keeps this many signs. More of them take more room, and rank no better."""
_WORD_BYTES = _WORD_DIMENSIONS // 8
_SIGNS = 2 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) - 1
"""For each value of a byte, the eight signs that it stands for."""


class VectorRow(NamedTuple):
    """What the database keeps of a text's reading."""

    vector: bytes
    words: bytes

    @classmethod
    def of(cls, text_vectors: TextVectors) -> "VectorRow":
        words = np.packbits(_word_part(text_vectors.word_vectors) > 0)
        return cls(quantised(text_vectors.vector).tobytes(), words.tobytes())


class VectorRows(NamedTuple):
    """Many of those, end to end."""

    vectors: Stored
    words: Codes
    word_counts: Ids


def quantised(vector: Vector) -> Stored:
    """`vector`, scaled to fill a byte. Cosines do not depend on the scale."""
    scaled: Vector = vector * (127 / (np.abs(vector).max() or 1))
    return np.rint(scaled).astype(np.int8)


def binary_codes(stored: bytes) -> bytes:
    """A bit for each dimension, filled up to a multiple of 64."""
    packed = np.packbits(np.frombuffer(stored, np.int8) > 0).tobytes()
    return packed + bytes(-len(packed) % 8)


def matching_bits(columns: CodeColumns, query: NDArray[np.uint64]) -> Ids:
    """How many signs each vector shares with `query`: the quickest measure, and the roughest."""
    # Bytes add up faster, and hold the count of up to three columns.
    counts: NDArray[Any] = np.zeros(len(columns[0]), np.uint8 if len(columns) <= 3 else np.int16)
    # simsimd's Hamming distance takes more than twice as long, since these rows are so short.
    for start in range(0, len(counts), _SCAN_ROWS):
        some = slice(start, start + _SCAN_ROWS)
        for column, bits in zip(columns, ~query, strict=True):
            counts[some] += np.bitwise_count(column[some] ^ bits)
    return counts


def estimated_cosines(rows: Codes, query: Stored) -> Scores:
    """From the whole query and the signs of the rows, to within about 0.04."""
    weights = query[None]
    ones = np.unpackbits(rows, axis=1, count=len(query)).view(np.int8)
    dots = 2 * _against(weights, ones, "dot") - weights.sum(dtype=np.float32)
    # A vector's cosine to its own signs is about sqrt(2 / pi).
    estimates: Scores = _as_cosines(dots, weights)[0] * math.sqrt(math.pi / 2)
    return estimates


def cosines(rows: Stored, query: Stored) -> Scores:
    return 1 - _against(query[None], rows, "cosine").ravel()


def closest_words(rows: Codes, counts: Ids, words: Vector) -> Scores:
    """For each of `words` and each text, the cosine to the signs of its closest word.

    Each text has one of `counts` of the `rows`. The cosine is about 0.6 for the same word in the
    same sense, and NaN for a text without words.
    """
    weights = quantised(_word_part(words))
    found = np.full((len(words), len(counts)), np.nan, np.float32)
    if len(worded := np.flatnonzero(counts)):
        starts = (counts.cumsum() - counts)[worded]
        best = np.maximum.reduceat(_dots_with_signs(weights, rows), starts, axis=1)
        found[:, worded] = _as_cosines(best, weights)
    return found


def unit(rows: Stored) -> Vector:
    floats = rows.astype(np.float32)
    scaled: Vector = floats / np.linalg.norm(floats, axis=-1, keepdims=True).clip(1)
    return scaled


def nearest_neighbours(
    vectors: Sequence[Vector], floor: float, count: int, *, earlier_only: bool = False
) -> Iterator[list[tuple[int, float]]]:
    """For each unit vector, the place and cosine of its `count` nearest that reach `floor`."""
    matrix = np.array(vectors)
    for start in range(0, len(matrix), _ROWS_AT_ONCE):
        end = start + _ROWS_AT_ONCE
        others = matrix[:end] if earlier_only else matrix
        for place, row in enumerate(matrix[start:end] @ others.T, start):
            row[place : None if earlier_only else place + 1] = -np.inf
            near = np.flatnonzero(row >= floor)
            yield [
                (int(at), float(row[at]))
                for at in near[np.argsort(-row[near], kind="stable")][:count]
            ]


class Vectors:
    """Reads the stored vectors."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def read(self, ids: Ids, dimensions: int) -> VectorRows:
        """These rows of `vectors`. One that has just gone is all zeros, and has no words."""
        slices = [
            self._db.rows(_BY_ID, (as_json(batch), dimensions))[0]
            for batch in batched(ids.tolist(), _SLICE)
        ]
        vectors, words, sizes = zip(*slices, strict=True)
        return VectorRows(
            np.frombuffer(b"".join(vectors), np.int8).reshape(-1, dimensions),
            np.frombuffer(b"".join(words), np.uint8).reshape(-1, _WORD_BYTES),
            np.fromstring(",".join(sizes), np.int64, sep=",") // _WORD_BYTES,
        )

    def of(self, model: Model, layer: LayerName, items: Collection[int]) -> dict[int, Vector]:
        """The vector of the first chunk of each of `items` that `model` has embedded."""
        keys = [key_of(layer, item) for item in items]
        return {
            layer_and_item(key)[1]: unit(np.frombuffer(vector, np.int8))
            for batch in batched(keys, _SLICE)
            for key, vector in self._db.rows(_BY_KEY, (as_json(batch), model.version))
        }


def _word_part(words: Vector) -> Vector:
    part = np.zeros((len(words), _WORD_DIMENSIONS), np.float32)
    part[:, : words.shape[1]] = words[:, :_WORD_DIMENSIONS]
    return part


def _dots_with_signs(weights: Stored, rows: Codes) -> NDArray[np.int16]:
    """The dot product of each of `weights` and each row, whose 256 bits stand for 1 and -1.

    A table says what each value of each byte adds, so one look-up serves all of `weights`.
    """
    # numpy copies an entry fastest if its size is a power of two.
    padded = np.zeros((weights.shape[1], 1 << (len(weights) - 1).bit_length()), np.float32)
    padded[:, : len(weights)] = weights.T
    tables = (_SIGNS @ padded.reshape(rows.shape[1], 8, -1)).astype(np.int16)
    dots = np.zeros((len(rows), padded.shape[1]), np.int16)
    for table, column in zip(tables, rows.T, strict=True):
        dots += table.take(column, axis=0)
    return dots.T[: len(weights)]


def _as_cosines(dots: Scores | Ids, weights: Stored) -> Scores:
    """From the dot products of each of `weights` with some signs."""
    lengths = np.linalg.norm(weights.astype(np.float32), axis=1, keepdims=True).clip(1)
    scaled: Scores = dots / (lengths * math.sqrt(weights.shape[1]))
    return scaled


def _against(queries: Stored, rows: Stored, metric: Any) -> Scores:
    return np.asarray(simsimd.cdist(queries, rows, metric, out_dtype="float32"))


# One row, since for each row that it reads Python gives up its lock and queues for it again.
# The left join keeps the order of the ids.
_BY_ID = """
    SELECT CAST(group_concat(coalesce(vector, zeroblob(?2)), '') AS BLOB),
           CAST(group_concat(coalesce(words, ''), '') AS BLOB),
           group_concat(coalesce(length(words), 0))
    FROM json_each(?1) LEFT JOIN vectors ON vectors.id = value
"""
_BY_KEY = """
    SELECT key, v.vector
    FROM documents AS d
    JOIN chunks AS c ON c.id = d.first_chunk JOIN vectors AS v ON v.id = c.vector
    WHERE key IN (SELECT value FROM json_each(?))
      AND (SELECT value FROM progress WHERE name = 'model') = ?
"""
