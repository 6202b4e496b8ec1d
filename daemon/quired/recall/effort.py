"""The shortcuts of a search. `benchmarks.scale` compares their results with taking none."""

from typing import NamedTuple


class Effort(NamedTuple):
    postings: int
    """How many are read. Beyond that, the commonest words are left out."""
    pool: int
    """How many documents are drawn by keyword, and how many by sign bits."""
    quoted: int
    """How many texts are read to see whether they hold the query word for word."""
    fewest: int
    most: int
    margin: float
    """The shortlist has the `fewest` best, and up to `most` that come this close to those."""


def effort(documents: int, limit: int) -> Effort:
    root = int(documents**0.5)
    return Effort(
        postings=1_000_000,
        pool=100 + 2 * root + 4 * limit,
        quoted=40 + 2 * limit,
        fewest=10 + limit,
        most=100 + root // 4 + 2 * limit,
        margin=0.12,
    )
