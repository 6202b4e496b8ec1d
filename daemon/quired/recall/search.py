"""A search, from the query to ranked and described passages."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import asdict

from quire_protocol.methods.recall import (
    Hit,
    LayerName,
    Mode,
    Origin,
    SearchParams,
    SemanticFallback,
)
from quired.recall.candidates import Candidates
from quired.recall.index import Index, layer_and_item
from quired.recall.layers import Selection
from quired.recall.model import Model, Models, Unusable, Vector
from quired.recall.passages import best_passage, excerpt
from quired.recall.ranking import Ranked, rank
from quired.recall.words import query_terms
from quired.stores.views import View

_CATCH_UP_SECONDS = 5


@dataclass
class Found:
    """The outcome of a search. `passages` holds the fuller text behind each hit's excerpt."""

    mode: Mode
    searched: list[str]
    hits: list[Hit] = field(default_factory=list)
    passages: list[str] = field(default_factory=list)
    model_version: str | None = None
    fallback: SemanticFallback | None = None
    notices: list[str] = field(default_factory=list)


class Search:
    def __init__(self, index: Index, candidates: Candidates, models: Models) -> None:
        self._index = index
        self._candidates = candidates
        self._models = models

    def run(self, view: View, params: SearchParams) -> Found:
        for _ in range(2):
            selections = {
                name: selection
                for name, layer in self._index.layers.items()
                if name in (params.layers or [name]) and (selection := layer.select(view, params))
            }
            found, complete = self._attempt(view, params, selections)
            if complete:
                break  # otherwise a hit's file had changed, and has now been taken in
        return found

    def within(
        self, view: View, params: SearchParams, selections: Mapping[LayerName, Selection]
    ) -> Found:
        """Search selections of the caller's own making."""
        return self._attempt(view, params, selections)[0]

    def _attempt(
        self, view: View, params: SearchParams, selections: Mapping[LayerName, Selection]
    ) -> tuple[Found, bool]:
        found = Found(params.mode, [each.description for each in selections.values()])
        meaning = self._meaning(params.query, found)
        if not params.query.strip():
            return found, True
        # What the caller has just written must be found; transcripts may take their time.
        self._index.catch_up(selections.keys() - {"sessions"}, _CATCH_UP_SECONDS)
        terms = query_terms(params.query)
        candidates = self._candidates.gather(
            selections, [] if found.mode == "semantic" else terms, meaning, params.limit
        )
        nearest = {shelf for each in selections.values() for shelf in each.nearest}
        best = rank(params.query, candidates, nearest)[: params.limit]
        origins = self._origins(view, best)
        for ranked in best:
            if origin := origins.get(layer_and_item(ranked.candidate.document)):
                number, passage = best_passage(ranked.candidate.text, terms)
                found.hits.append(_hit(origin, ranked, number, excerpt(passage, terms)))
                found.passages.append(passage or origin.title)
        return found, len(found.hits) == len(best)

    def _meaning(self, query: str, found: Found) -> tuple[Model, Vector] | None:
        if found.mode == "lexical":
            return None
        try:
            model = self._models.get()
            vector = model.embed(query[:2000])
        except Exception as error:
            failed = Unusable("embedding_execution_failed", "The model fails. See `quire status`.")
            why = error if isinstance(error, Unusable) else failed
            found.mode, found.fallback = "lexical", why.fallback
            found.notices.append(why.message)
            return None
        found.model_version = model.version
        return model, vector

    def _origins(self, view: View, best: list[Ranked]) -> dict[tuple[LayerName, int], Origin]:
        keys = [layer_and_item(each.candidate.document) for each in best]
        return {
            (name, item): origin
            for name, layer in self._index.layers.items()
            if (items := [item for of, item in keys if of == name])
            for item, origin in layer.origins(view, items).items()
        }


def _hit(origin: Origin, ranked: Ranked, passage_number: int, shown: str) -> Hit:
    similarity = ranked.candidate.similarity
    return Hit(
        **asdict(origin),
        chunk_id=f"{origin.id}:{passage_number}",
        excerpt=shown,
        score=round(ranked.score, 4),
        match_reasons=ranked.reasons,
        lexical_match_reason=None if ranked.candidate.keyword is None else "term",
        vector_distance=None if similarity is None else round(1 - similarity, 4),
    )
