"""Quire from Python. Results are the protocol's own types.

with Quire() as quire:
    for hit in quire.search("how do we round money?").hits:
        print(hit.title, hit.receipt_state)
"""

import os
import threading
from collections.abc import Mapping, Sequence
from typing import Self

from quire.connection import Connection
from quire.shells import sign_of_agent
from quire_protocol.errors import QuireError
from quire_protocol.method import Caller, Method, P, Params, R, ViewName
from quire_protocol.methods import recall, receipts, records, review
from quire_protocol.methods.records import Kind, Record, Source
from quire_protocol.methods.why import WHY, Why, WhyParams

__all__ = ["Quire", "QuireError", "Source"]

AnyPath = str | os.PathLike[str]


class Quire:
    """A connection to the daemon, which starts on the first call. Threads may share it.

    `cwd` chooses the project, and `environment` the home. A `caller` that is an agent can only
    propose records, and in an agent's shell every caller is one. Every failure is a `QuireError`
    with a stable `code`.
    """

    def __init__(
        self,
        cwd: AnyPath | None = None,
        *,
        caller: Caller = "agent",
        view: ViewName | None = None,
        timeout: float | None = None,
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        folder = None if cwd is None else os.path.abspath(cwd)
        if caller == "human" and sign_of_agent(environment):
            caller = "agent"
        self._lock = threading.Lock()
        self._connection = Connection(
            caller=caller, cwd=folder, view=view, timeout=timeout, environment=environment
        )

    def call(self, method: Method[..., P, R], params: P) -> R:
        """Call any method of `quire_protocol.methods`, as this connection's caller."""
        with self._lock:
            return self._connection.send(method, params)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        layers: Sequence[recall.LayerName] = (),
        mode: recall.Mode = "hybrid",
    ) -> recall.SearchResult:
        """Rank records, the graph and sessions together."""
        params = recall.SearchParams(query=query, limit=limit, layers=[*layers], mode=mode)
        return self.call(recall.SEARCH, params)

    def context(self, query: str, *, budget: int = 512) -> recall.Context:
        """What is relevant to `query`, in at most `budget` words."""
        return self.call(recall.CONTEXT, recall.ContextParams(query=query, budget=budget))

    def get(self, id: str) -> Record:
        """The record with this id, or with these last eight digits."""
        return self.call(records.GET, records.IdParams(id=id)).record

    def add(
        self,
        title: str,
        body: str = "",
        *,
        kind: Kind = "fact",
        tags: Sequence[str] = (),
        sources: Sequence[Source] = (),
    ) -> Record:
        """Store an active record. Only a person may."""
        params = records.AddParams(
            title=title, body=body, kind=kind, tags=[*tags], sources=[*sources]
        )
        return self.call(records.ADD, params)

    def propose(
        self,
        title: str,
        body: str,
        *,
        sources: Sequence[Source],
        kind: Kind = "fact",
        tags: Sequence[str] = (),
        key: str | None = None,
    ) -> review.Proposal:
        """Offer a record for review. Restating a `key` offers a replacement."""
        params = review.ProposeParams(
            title=title, body=body, kind=kind, tags=[*tags], sources=[*sources], key=key
        )
        return self.call(review.PROPOSE, params)

    def why(self, file: AnyPath, line: int | None = None, end_line: int | None = None) -> Why:
        """The commits, sessions and records behind lines, a file, a folder or a commit."""
        return self.call(WHY, WhyParams(file=os.fspath(file), line=line, end_line=end_line))

    def verify(self) -> receipts.Verification:
        """Check every receipt against the working tree."""
        return self.call(receipts.VERIFY, Params())

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
