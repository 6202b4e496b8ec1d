"""How close the documents of a scope are to the query's vector, and to those of its words."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from quired.recall import vectors
from quired.recall.keywords import cutoff, highest
from quired.recall.mirror import Ids, Scores
from quired.recall.model import Reading
from quired.recall.scope import Scope
from quired.recall.vectors import Vectors

_MARGIN = 0.12
"""A chunk that is estimated this far below the best of its document is not read."""
_MOST_WORDS = 16
"""Of a longer query, only the rarest words are compared one by one."""


class Closeness(NamedTuple):
    """One entry for each of some documents, which is NaN if it has not been embedded."""

    cosines: Scores
    """Of its closest chunk."""
    places: Scores
    """Where in the document that chunk is, from 0 to 1."""
    echoes: Scores
    """One row for each word of the query: its share, times its cosine to the closest word."""

    @classmethod
    def unknown(cls, count: int, words: int = 1) -> "Closeness":
        rows = np.full((2 + words, count), np.nan, np.float32)
        return cls(rows[0], rows[1], rows[2:])


class _Chunks:
    """The chunks of those of some documents that have any, end to end."""

    def __init__(self, scope: Scope, documents: Ids) -> None:
        counts = scope.documents["chunks"][documents]
        self.embedded = np.flatnonzero(counts)
        self.counts = counts[self.embedded]
        self.starts = np.cumsum(self.counts) - self.counts
        self.ordinals = np.arange(self.counts.sum()) - self.starts.repeat(self.counts)
        firsts = scope.documents["first_chunk"][documents[self.embedded]]
        self.ids = firsts.repeat(self.counts) + self.ordinals

    def best(self, values: Scores) -> Scores:
        """From a value for each chunk to the highest for each document."""
        return np.fmax.reduceat(values, self.starts, axis=-1)


class Meaning:
    def __init__(self, stored: Vectors, scope: Scope, query: Reading) -> None:
        self._stored = stored
        self._scope = scope
        self._query = query

    def nearest(self, count: int) -> Ids:
        """The documents of about `count` chunks whose signs are most like the query's."""
        scope, visible = self._scope, self._scope.visible_chunks
        if not visible.any():
            return np.zeros(0, np.int64)
        if np.count_nonzero(visible) < len(visible) // 8:
            chunks = np.flatnonzero(visible)
            columns = [each.take(chunks) for each in scope.signs]
            likeness = vectors.agreeing_signs(columns, self._query.vector)
        else:
            likeness = vectors.agreeing_signs(scope.signs, self._query.vector) * visible
            chunks = np.flatnonzero(likeness >= max(cutoff(likeness, count), 1))
            likeness = likeness[chunks]
        documents: Ids = scope.chunks["document"][chunks[highest(likeness.astype(float), count)]]
        return documents

    def estimate(self, documents: Ids) -> Closeness:
        """The cosines alone, from the signs in memory."""
        found, chunks = Closeness.unknown(len(documents)), _Chunks(self._scope, documents)
        if len(chunks.ids):
            found.cosines[chunks.embedded] = chunks.best(self._estimated(chunks))
        return found

    def measure(self, documents: Ids, shares: Mapping[str, float]) -> Closeness:
        """From the vectors in the database. `shares` weighs the words of the query."""
        query, chunks = self._query, _Chunks(self._scope, documents)
        weights = np.array([shares.get(word, 0) for word in query.words], np.float32)
        asked = [word for word in highest(weights, _MOST_WORDS) if weights[word]]
        found = Closeness.unknown(len(documents), len(asked) or 1)
        if not len(chunks.ids):
            return found
        estimates = self._estimated(chunks)
        likely = estimates >= chunks.best(estimates).repeat(chunks.counts) - _MARGIN
        rows = self._stored.read(self._scope.chunks["vector"][chunks.ids[likely]])

        each = Closeness.unknown(len(chunks.ids), len(found.echoes))
        each.cosines[likely] = vectors.cosines([row.vector for row in rows], query.vector)
        found.cosines[chunks.embedded] = best = chunks.best(each.cosines)
        closest = chunks.best(chunks.ordinals * (each.cosines == best.repeat(chunks.counts)))
        found.places[chunks.embedded] = (closest + 0.5) / chunks.counts
        if asked:
            echoes = vectors.closest_words([row.words for row in rows], query.word_vectors[asked])
            each.echoes[:, likely] = echoes * (weights[asked] / weights[asked].sum())[:, None]
            found.echoes[:, chunks.embedded] = chunks.best(each.echoes)
        return found

    def _estimated(self, chunks: _Chunks) -> Scores:
        rows = np.stack([each.take(chunks.ids) for each in self._scope.signs], axis=1)
        return vectors.estimated_cosines(rows.view(np.uint8), self._query.vector)
