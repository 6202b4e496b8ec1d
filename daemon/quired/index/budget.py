"""The shortcuts of a search. `benchmarks.scale` compares their results with taking none."""

from typing import NamedTuple


class SearchBudget(NamedTuple):
    postings: int
    """How many are read. Beyond that, the commonest words are left out."""
    by_words: int
    by_meaning: int
    """How many documents the pool draws by BM25, and by sign bits."""
    leaders: int
    """Of the best of each, the neighbours are drawn too."""
    quoted: int
    """How many texts are read to see whether they hold the query word for word."""
    quoted_if_common: int
    """How many in all, if a good part of those do."""
    fewest: int
    most: int
    margin: float
    """The shortlist has the `fewest` best, and up to `most` that come this close to those."""


def budget_for(documents: int, limit: int) -> SearchBudget:
    root = int(documents**0.5)
    return SearchBudget(
        postings=1_000_000,
        by_words=100 + root + documents // 250 + 4 * limit,
        by_meaning=100 + root + 4 * limit,
        leaders=20 + root // 16 + limit,
        quoted=80 + 2 * limit,
        quoted_if_common=1000 + 2 * limit,
        fewest=10 + limit,
        most=100 + root // 4 + 2 * limit,
        margin=0.1,
    )
