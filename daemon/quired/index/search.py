"""A search, from the query to ranked and described passages."""

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import date
from functools import cache

from quire_protocol.methods.recall import (
    ContextParams,
    Hit,
    LayerName,
    Mode,
    Origin,
    SearchParams,
    SemanticFallback,
)
from quired.db.database import Database, as_json
from quired.index import ranking
from quired.index.embedding import Embedding
from quired.index.hits import presented
from quired.index.index import Index
from quired.index.layers import is_from_repository, key_of, layer_and_item
from quired.index.model import Model, Models, Unusable
from quired.index.pastes import Paste, read_paste
from quired.index.periods import Dates
from quired.index.query import read_query
from quired.index.ranking import Candidate
from quired.index.relevance import is_quoted, weak_keys
from quired.index.retriever import Embedded, Retrieval, Retriever
from quired.index.scope import Selections
from quired.index.storing import partition_name
from quired.projects.views import View

_WRITTEN: tuple[LayerName, ...] = ("records", "graph")
"""The layers that callers write to."""
_RANKED_AT_ONCE = 2
"""Each step of numpy's lets go of Python's lock. More threads mostly pass it back and forth."""
_MOST_FOR_A_HOOK = 25
"""More changes than this are somebody's bulk work, which a hook leaves to the worker."""
_BEHIND = "Much is still being indexed, so hits may be missing. `quire sync` waits for it."
_NEVER_SEEN = "This error has not been seen in these sessions."
_FAILING = "The model fails. See `quire status`."
_REEMBEDDING = "The model has changed. Search is by keyword until the daemon embeds with it."


@dataclass
class Found:
    """The outcome of a search. `passages` holds the fuller text behind each hit's excerpt."""

    mode: Mode
    searched: list[str] = field(default_factory=list)
    hits: list[Hit] = field(default_factory=list)
    passages: list[str] = field(default_factory=list)
    model_version: str | None = None
    fallback: SemanticFallback | None = None
    notices: list[str] = field(default_factory=list)

    def fall_back(self, why: Unusable) -> None:
        self.mode, self.fallback, self.model_version = "lexical", why.fallback, None
        self.notices.append(why.message)


class Search:
    def __init__(
        self, db: Database, index: Index, retriever: Retriever, models: Models, embedding: Embedding
    ) -> None:
        self._db = db
        self._index = index
        self._retriever = retriever
        self._models = models
        self._embedding = embedding
        self._ranking = threading.Semaphore(_RANKED_AT_ONCE)

    def run(self, view: View, params: SearchParams) -> Found:
        """With `ContextParams`, only what is relevant enough for `context` is a hit."""
        return self._search(view, params, lambda: self._select(view, params), (), is_urgent=False)

    def within(
        self,
        view: View,
        params: SearchParams,
        selections: Selections,
        strict_layers: Collection[str] = (),
    ) -> Found:
        """Search selections of a hook's own making. It waits for no import or other search.

        Hits of `strict_layers` must reach the strict floor, whatever `params` ask of the others.
        """
        return self._search(view, params, lambda: selections, strict_layers, is_urgent=True)

    def embed_first(self, view: View) -> None:
        """Have the project of `view` embedded before the others, as a search from it does."""
        self._prefer(self._select(view, SearchParams(query="")))

    def _select(self, view: View, params: SearchParams) -> Selections:
        return {
            name: selection
            for name, layer in self._index.layers.items()
            if name in (params.layers or [name]) and (selection := layer.select(view, params))
        }

    def _prefer(self, selections: Selections) -> None:
        self._embedding.preferred = [
            partition_name(name, partition)
            for name, selection in selections.items()
            for partition in selection.nearest
        ] or self._embedding.preferred

    def _search(
        self,
        view: View,
        params: SearchParams,
        select: Callable[[], Selections],
        strict_layers: Collection[str],
        *,
        is_urgent: bool,
    ) -> Found:
        self._index.require_usable()
        self._db.checkpoints.keep_short()
        self._retriever.warm_up()
        found, paste = Found(params.mode), read_paste(params.query)
        model = self._model(found)
        query = read_query(paste.text, date.today(), _project_name(view, params))
        embed = cache(lambda: self._embed(model, query.subject, found) if model else None)
        notices: list[str] = []
        for _ in range(2):
            selections = select()
            self._prefer(selections)
            found.searched = [each.description for each in selections.values()]
            if not query.terms:
                break
            self._index.take_latest(self._worth_waiting_for(selections, is_urgent=is_urgent))
            is_complete = all(each.is_complete for each in selections.values())
            notices = [] if is_complete and not self._index.has_backlog(selections) else [_BEHIND]
            is_outdated = self._index.has_backlog(_WRITTEN, 0)
            aftermath = self._aftermath(paste, selections) if params.mode != "semantic" else None
            retrieval = Retrieval(query, params.mode, embed, aftermath or {})
            with nullcontext() if is_urgent else self._ranking:
                ranked = self._retriever.rank(retrieval, selections, params.limit)
            if found.mode != "lexical" and not ranked.compared_vectors:
                found.fall_back(Unusable("vector_projection_unavailable", _REEMBEDDING))
            was_sought = paste.is_certain and aftermath is not None and "sessions" in selections
            if is_new_error := was_sought and not aftermath and not is_quoted(ranked):
                notices.append(_NEVER_SEEN)
            strict = isinstance(params, ContextParams) and params.strict
            weak = weak_keys(ranked, paste, strict=strict, is_new_error=is_new_error)
            if strict_layers and not strict:
                doubtful = weak_keys(ranked, paste, strict=True, is_new_error=is_new_error)
                weak |= {key for key in doubtful if layer_and_item(key)[0] in strict_layers}
            candidates = _offered(ranked.candidates, weak, params)
            if is_outdated:
                candidates = self._still_selected(candidates, selections)
            if self._fill(found, view, candidates, weak, query.terms, params.limit):
                break  # otherwise a hit's file had changed, and has now been taken in
        found.notices += notices
        if params.mode != "semantic" and not paste.is_certain:
            found.notices += _notices_of_time(query.dates, found.hits)
        embed()  # even for an empty query, `found` says whether the model works
        if found.mode == "semantic" and (waiting := self._index.unembedded()):
            found.notices.append(f"{waiting} items are not embedded yet. See `quire sync --wait`.")
        return found

    def _worth_waiting_for(self, selections: Selections, *, is_urgent: bool) -> list[LayerName]:
        """What the caller has just written must be found. So must what no notice would excuse."""
        written = [name for name in selections if name in _WRITTEN]
        if is_urgent:
            return [] if self._index.has_backlog(written, _MOST_FOR_A_HOOK) else written
        return [it for it in selections if it in written or not self._index.has_backlog([it])]

    def _model(self, found: Found) -> Model | None:
        try:
            return None if found.mode == "lexical" else self._models.get()
        except Unusable as why:
            found.fall_back(why)
            return None

    def _embed(self, model: Model, text: str, found: Found) -> Embedded | None:
        try:
            text_vectors = model.read(text)
        except Exception:
            found.fall_back(Unusable("embedding_execution_failed", _FAILING))
            return None
        found.model_version = model.version
        return Embedded(model.version, text_vectors)

    def _aftermath(self, paste: Paste, selections: Selections) -> dict[int, float]:
        return {
            key_of(name, item): tie
            for name, selection in (selections.items() if paste.errors else ())
            for item, tie in self._index.layers[name].aftermath(paste, selection).items()
        }

    def _still_selected(
        self, candidates: list[Candidate], selections: Selections
    ) -> list[Candidate]:
        """After a bulk change, the index may not know yet that an item is deleted or archived."""
        gone = set()
        for name in selections.keys() & _WRITTEN:
            items = _items_of(name, candidates)
            now = self._index.layers[name].documents(items)
            kept = {each.item for each in now if each.partition in selections[name].partitions}
            gone |= {key_of(name, item) for item in items if item not in kept}
        return [each for each in candidates if each.key not in gone]

    def _fill(
        self,
        found: Found,
        view: View,
        candidates: list[Candidate],
        weak: set[int],
        terms: list[str],
        limit: int,
    ) -> bool:
        """Fill in the hits. Says whether every document that ranked was still as indexed."""
        # Only an origin tells that a record is stale. It may then lose its place to a runner-up.
        best = self._described(view, candidates[:limit])
        complete = len(best) == len(candidates[:limit])
        lowest = min((each.score for each, _ in best), default=0)
        rivals = [each for each in candidates[limit:] if each.score > lowest]
        best = sorted(best + self._described(view, rivals), key=lambda pair: -pair[0].score)
        del best[limit:]

        keys = [key for each, _ in best for key in (each.key, *each.earlier)]
        texts = dict(self._db.rows(_TEXTS, (as_json(keys),)))
        found.hits, found.passages = [], []
        for candidate, origin in best:
            if candidate.key in texts:
                hit, passage = presented(candidate, origin, texts, terms)
                hit.weak = candidate.key in weak
                found.hits.append(hit)
                found.passages.append(passage)
        return complete

    def _described(self, view: View, candidates: list[Candidate]) -> list[tuple[Candidate, Origin]]:
        origins = {
            key_of(name, item): origin
            for name, layer in self._index.layers.items()
            if (items := _items_of(name, candidates))
            for item, origin in layer.origins(view, items).items()
        }
        described = [(each, origins[each.key]) for each in candidates if each.key in origins]
        for candidate, origin in described:
            if origin.receipt_state in ranking.STALE:
                candidate.score -= ranking.STALE_PENALTY
                candidate.reasons.append(f"penalty:{origin.receipt_state}")
        return described


def _items_of(layer: LayerName, candidates: list[Candidate]) -> list[int]:
    places = (layer_and_item(each.key) for each in candidates)
    return [item for name, item in places if name == layer]


def _project_name(view: View, params: SearchParams) -> str:
    here = view.place.project.name if view.place else ""
    return "" if params.all_projects else params.project or here


def _notices_of_time(dates: Dates, hits: list[Hit]) -> Iterator[str]:
    if dates.phrases and hits and not any("boost:date" in hit.match_reasons for hit in hits):
        yield "None of these is from the time that the query names."
    if dates.to_recap:
        start, end = dates.to_recap
        yield f"`quire recap --since {start} --until {end}` tells all that was done then."


def _offered(candidates: list[Candidate], weak: set[int], params: SearchParams) -> list[Candidate]:
    if isinstance(params, ContextParams):
        return [each for each in candidates if each.key not in weak]
    if params.layers == ["repository"]:
        return candidates
    # Every repository has something that is faintly like any query.
    return [
        each
        for each in candidates
        if each.coverage or each.key not in weak or not is_from_repository(each.key)
    ]


_TEXTS = """
    SELECT key, text FROM documents CROSS JOIN texts USING (id)
    WHERE key IN (SELECT value FROM json_each(?))
"""
