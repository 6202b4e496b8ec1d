"""How close the documents of a scope are to the query's vector."""

from typing import NamedTuple

import numpy as np

from quired.recall.keywords import highest
from quired.recall.mirror import Ids, Scores
from quired.recall.model import Vector
from quired.recall.scope import Scope
from quired.recall.vectors import Stored, Vectors, cosines, differing_signs, estimated_cosines

_SAMPLE_STEP = 16
_MARGIN = 0.12
"""A chunk that is estimated this far below the best of its document is not read."""


class Closeness(NamedTuple):
    cosines: Scores
    """Of each document's closest chunk; NaN if it has not been embedded."""
    places: Scores
    """Where in the document that chunk is, from 0 to 1. Only if it is exact."""
    vectors: Stored
    """That chunk's. Only if it is exact."""

    @classmethod
    def unknown(cls, count: int, dimensions: int = 0) -> "Closeness":
        cosines, places = np.full((2, count), np.nan, np.float32)
        return cls(cosines, places, np.zeros((count, dimensions), np.int8))


class Meaning:
    def __init__(self, vectors: Vectors, scope: Scope, query: Vector) -> None:
        self._vectors = vectors
        self._scope = scope
        self._query = query

    def nearest(self, count: int) -> Ids:
        """The documents of about `count` chunks whose signs are most like the query's."""
        scope, visible = self._scope, self._scope.visible_chunks
        if not visible.any():
            return np.zeros(0, np.int64)
        if np.count_nonzero(visible) < len(visible) // 8:
            chunks = np.flatnonzero(visible)
            distances = differing_signs(scope.signs.take(chunks, axis=0), self._query)
        else:
            distances = differing_signs(scope.signs, self._query)
            # Sorting a million is slow. A sample shows how far out there are enough to choose from.
            sample = distances[::_SAMPLE_STEP][visible[::_SAMPLE_STEP]]
            place = 2 * count // _SAMPLE_STEP + 8
            cutoff = np.partition(sample, place)[place] if place < len(sample) else np.inf
            chunks = np.flatnonzero((distances <= cutoff) & visible)
            distances = distances[chunks]
        documents: Ids = scope.chunks["document"][chunks[highest(-distances, count)]]
        return documents

    def closeness(self, documents: Ids, *, exact: bool) -> Closeness:
        """From the signs in memory, or if `exact` from the vectors in the database."""
        scope, found = self._scope, Closeness.unknown(len(documents), len(self._query) * exact)
        counts = scope.documents["chunks"][documents]
        embedded = np.flatnonzero(counts)
        if not len(embedded):
            return found
        # Each document's chunks, end to end. `reduceat` and `repeat` go from one to the other.
        counts = counts[embedded]
        starts = np.cumsum(counts) - counts
        ordinals = np.arange(counts.sum()) - starts.repeat(counts)
        chunks = scope.documents["first_chunk"][documents[embedded]].repeat(counts) + ordinals
        scores = estimated_cosines(scope.signs.take(chunks, axis=0), self._query)
        best = np.maximum.reduceat(scores, starts)
        if exact:
            likely = scores >= best.repeat(counts) - _MARGIN
            rows = self._vectors.read(scope.chunks["vector"][chunks[likely]], len(self._query))
            scores[likely], scores[~likely] = cosines(rows, self._query), -2
            best = np.maximum.reduceat(scores, starts)
            closest = np.maximum.reduceat(ordinals * (scores == best.repeat(counts)), starts)
            found.places[embedded] = (closest + 0.5) / counts
            found.vectors[embedded] = rows[np.cumsum(likely)[starts + closest] - 1]
        found.cosines[embedded] = best
        return found
