"""How close the documents of a scope are to the query's vector, and to those of its words."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from quired.index import vectors
from quired.index.bm25 import cutoff, highest
from quired.index.column_cache import Ids, Scores
from quired.index.model import TextVectors
from quired.index.scope import SearchScope
from quired.index.vectors import CodeColumns, Vectors

_MARGIN = 0.12
"""A chunk that is estimated this far below the best of its document is not read."""
_SCREENED = 8
"""The first half of the signs leaves this many times more chunks than are wanted."""
_TIE = 0.001
"""Between chunks whose words are equally close, the cosine decides."""
_MOST_WORDS = 16
"""Of a longer query, only the rarest words are compared one by one."""


class Similarities(NamedTuple):
    """One entry for each of some documents, which is NaN if it has not been embedded."""

    cosines: Scores
    """Of its closest chunk."""
    places: Scores
    """From 0 to 1, where in the document the chunk with the highest MaxSim is."""
    maxsim: Scores
    """One row for each word of the query: its share, times its cosine to the closest there."""

    @classmethod
    def unknown(cls, shape: tuple[int, ...], words: int = 1) -> "Similarities":
        rows = np.full((2 + words, *shape), np.nan, np.float32)
        return cls(rows[0], rows[1], rows[2:])


class _Chunks:
    """The chunks of those of some documents that have any, end to end."""

    def __init__(self, scope: SearchScope, documents: Ids) -> None:
        counts = scope.documents["chunks"][documents]
        self.embedded = counts > 0
        self.counts = counts[self.embedded]
        self.starts = self.counts.cumsum() - self.counts
        self.ordinals = np.arange(self.counts.sum()) - self.starts.repeat(self.counts)
        firsts = scope.documents["first_chunk"][documents[self.embedded]]
        self.ids = firsts.repeat(self.counts) + self.ordinals

    def best(self, values: Scores) -> Scores:
        """From a value for each chunk to the highest for each document."""
        return np.fmax.reduceat(values, self.starts, axis=-1)

    def place_of_best(self, values: Scores) -> Ids:
        """For each document, the place in `values` of its highest."""
        is_best = values == self.best(values).repeat(self.counts)
        places: Ids = np.maximum.reduceat(np.arange(len(values)) * is_best, self.starts)
        return places


class VectorSearch:
    def __init__(self, stored: Vectors, scope: SearchScope, query: TextVectors) -> None:
        self._stored = stored
        self._scope = scope
        self._query = query
        self._vector = vectors.quantised(query.vector)
        self._code = np.frombuffer(vectors.binary_codes(self._vector.tobytes()), "<u8")

    def nearest(self, count: int) -> Ids:
        """The documents of about `count` chunks whose signs are most like the query's."""
        scope, visible = self._scope, self._scope.visible_chunks
        wanted = np.count_nonzero(visible)
        if not wanted:
            return np.zeros(0, np.int64)
        if wanted < len(visible) // 8:
            chunks = np.flatnonzero(visible)
            likeness = self._agreement([each.take(chunks) for each in scope.codes])
        else:
            # Half of the signs rule out all but a few, for which the other half are counted too.
            half = len(scope.codes) // 2 + len(scope.codes) % 2
            likeness = self._agreement(scope.codes[:half]) * visible
            chunks = np.flatnonzero(likeness >= max(cutoff(likeness, _SCREENED * count), 1))
            rest = [each.take(chunks) for each in scope.codes[half:]]
            likeness = likeness.take(chunks).astype(np.int16) + self._agreement(rest, half)
        documents: Ids = scope.chunks["document"][chunks[highest(likeness.astype(float), count)]]
        return documents

    def estimate(self, documents: Ids) -> Scores:
        """The cosines, from the signs in memory."""
        cosines, chunks = np.full(documents.shape, np.nan), _Chunks(self._scope, documents)
        if len(chunks.ids):
            cosines[chunks.embedded] = chunks.best(self._estimated(chunks))
        return cosines

    def measure(self, documents: Ids, shares: Mapping[str, float]) -> Similarities:
        """From the vectors in the database. `shares` weighs the words of the query."""
        members, places = np.unique(documents, return_inverse=True)
        return Similarities(*(each[..., places] for each in self._measure(members, shares)))

    def _measure(self, documents: Ids, shares: Mapping[str, float]) -> Similarities:
        query, chunks = self._query, _Chunks(self._scope, documents)
        weights = np.array([shares.get(word, 0) for word in query.words], np.float32)
        asked = [word for word in highest(weights, _MOST_WORDS) if weights[word]]
        found = Similarities.unknown(documents.shape, len(asked) or 1)
        if not len(chunks.ids):
            return found
        likely = np.ones(len(chunks.ids), np.bool_)
        if len(chunks.ids) > len(chunks.counts):
            estimates = self._estimated(chunks)
            likely = estimates >= chunks.best(estimates).repeat(chunks.counts) - _MARGIN
        wanted = self._scope.chunks["vector"][chunks.ids[likely]]
        rows = self._stored.read(wanted, len(query.vector))

        each = Similarities.unknown(chunks.ids.shape, len(found.maxsim))
        each.cosines[likely] = vectors.cosines(rows.vectors, self._vector)
        found.cosines[chunks.embedded] = chunks.best(each.cosines)
        if asked:
            maxsim = vectors.closest_words(rows.words, rows.word_counts, query.word_vectors[asked])
            each.maxsim[:, likely] = maxsim * (weights[asked] / weights[asked].sum())[:, None]
        # The words must meet in one chunk, since a long text has each of them somewhere.
        passages = chunks.place_of_best(np.nansum(each.maxsim, axis=0) + _TIE * each.cosines)
        found.places[chunks.embedded] = (chunks.ordinals[passages] + 0.5) / chunks.counts
        found.maxsim[:, chunks.embedded] = each.maxsim[:, passages]
        return found

    def _agreement(self, columns: CodeColumns, first: int = 0) -> Ids:
        return vectors.matching_bits(columns, self._code[first : first + len(columns)])

    def _estimated(self, chunks: _Chunks) -> Scores:
        rows = np.stack([each.take(chunks.ids) for each in self._scope.codes], axis=1)
        return vectors.estimated_cosines(rows.view(np.uint8), self._vector)
