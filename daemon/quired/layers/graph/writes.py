"""The methods that change entities, observations, truths and relations."""

from collections.abc import Callable
from typing import TypeVar, cast

from quire_protocol.errors import QuireError
from quire_protocol.methods.graph import (
    CreatedEntities,
    DeletedEntities,
    EntitiesParams,
    EntityParams,
    Graph,
    NewEntitiesParams,
    ObserveParams,
    Relation,
    RelationsParams,
    RemoveObservationsParams,
    TruthKeyParams,
    TruthParams,
    UpdateObservationParams,
)
from quired.layers.graph.editor import Edit, Editor, editing
from quired.layers.graph.endpoints import Endpoints, implied_type
from quired.layers.graph.reader import GraphReader, VisibleGraph, unknown
from quired.projects.views import View

Named = TypeVar("Named", bound=EntityParams)


def _editing_entity(change: Callable[[Named, int, Edit], None]) -> Callable[..., Graph]:
    """The handler of a method that changes the entity `params.name`, and answers with it."""

    def handler(params: EntityParams, view: View, reader: GraphReader, editor: Editor) -> Graph:
        graph = reader.of(view)
        editor.apply(lambda edit: change(cast(Named, params), graph.find_own(params.name).id, edit))
        return graph.named([params.name])

    return handler


def require_text(what: str, *texts: str) -> None:
    if not all(text.strip() for text in texts):
        raise QuireError("invalid_request", f"{what} cannot be empty. Nothing was changed.")


def new(
    params: NewEntitiesParams, view: View, reader: GraphReader, editor: Editor
) -> CreatedEntities:
    graph = reader.of(view)
    names = [each.name for each in params.entities]
    require_text("A name", *names)
    for each in params.entities:
        require_text("A type", each.entity_type)
        require_text("An observation", *each.observations)

    def change(edit: Edit) -> tuple[list[str], list[str]]:
        before = graph.lookup(names)
        existing = [name for name, row in before.items() if row.owner == graph.own]
        ids = {name: before[name].id for name in existing}
        for each in params.entities:
            if each.name in ids:
                known = set(edit.observations(ids[each.name]).values())
                lines = [line for line in dict.fromkeys(each.observations) if line not in known]
            else:
                ids[each.name] = edit.create(graph.own, each.name, each.entity_type)
                lines = each.observations
            edit.observe(ids[each.name], lines)
        return existing, [name for name in before if name not in existing]

    existing, hiding = editor.apply(change)
    shown = graph.named(names)
    return CreatedEntities(shown.entities, shown.relations, existing, hiding)


@_editing_entity
def obs(params: ObserveParams, entity: int, edit: Edit) -> None:
    require_text("An observation", *params.contents)
    edit.observe(entity, params.contents)


@_editing_entity
def update_obs(params: UpdateObservationParams, entity: int, edit: Edit) -> None:
    require_text("An observation", params.new)
    for each in _matching(edit.observations(entity), params.name, params.id, params.old):
        edit.revise(entity, each, params.new)


@_editing_entity
def rm_obs(params: RemoveObservationsParams, entity: int, edit: Edit) -> None:
    if params.prefix and not params.content:
        raise QuireError(
            "invalid_request", "--prefix needs a text that the observations start with."
        )
    lines = edit.observations(entity)
    edit.retract(entity, _matching(lines, params.name, params.id, params.content, params.prefix))


@_editing_entity
def truth(params: TruthParams, entity: int, edit: Edit) -> None:
    require_text("A key", params.key)
    edit.set_truth(entity, params.key, params.value)


@_editing_entity
def rm_truth(params: TruthKeyParams, entity: int, edit: Edit) -> None:
    if not edit.unset_truth(entity, params.key):
        raise QuireError(
            "not_found",
            f"{params.name!r} has no truth {params.key!r}. `quire graph show` lists them.",
        )


def link(
    params: RelationsParams, view: View, reader: GraphReader, editor: Editor, ends: Endpoints
) -> Graph:
    graph = reader.of(view)
    require_text("A relation's type", *(each.relation_type for each in params.relations))
    relations, records = ends.resolve(view, params.relations)
    names = _names(relations)

    def change(edit: Edit) -> None:
        known = graph.lookup(names).keys() | records
        for name in (name for name in names if name not in known):
            if not (kind := implied_type(name)):
                raise unknown(name)
            edit.create(graph.own, name, kind)
        for relation in relations:
            edit.link(graph.own, relation)

    editor.apply(change)
    return graph.named(names)


def unlink(
    params: RelationsParams, view: View, reader: GraphReader, editor: Editor, ends: Endpoints
) -> Graph:
    graph = reader.of(view)
    relations, _ = ends.resolve(view, params.relations)

    def change(edit: Edit) -> None:
        for each in relations:
            if edit.unlink(graph.own, each):
                continue
            named = f"{each.relation_type!r} from {each.source!r} to {each.target!r}"
            if each in graph.relations(["source"], [each.source]):
                raise QuireError("scope_denied", f"The relation {named} is global. Add --global.")
            raise QuireError("not_found", f"No relation {named}. See `quire graph neighbors`.")

    editor.apply(change)
    return graph.named(_names(relations))


@editing
def rm(params: EntitiesParams, graph: VisibleGraph, edit: Edit) -> DeletedEntities:
    names = list(dict.fromkeys(params.names))
    for name in names:
        edit.remove(graph.find_own(name))
    return DeletedEntities(names)


def _names(relations: list[Relation]) -> list[str]:
    return list(dict.fromkeys(name for each in relations for name in (each.source, each.target)))


def _matching(
    lines: dict[int, str], name: str, number: int | None, text: str | None, prefix: bool = False
) -> list[int]:
    """The ids of the observations that the caller means, of which there must be some."""
    if (number is None) == (text is None):
        raise QuireError("invalid_request", "Name the observation by its text or by its id.")
    found = [
        each
        for each, line in lines.items()
        if each == number or line == text or (prefix and line.startswith(text or ""))
    ]
    if not found:
        wanted = f"that starts with {text!r}" if prefix else repr(number if text is None else text)
        raise QuireError(
            "not_found",
            f"{name!r} has no observation {wanted}. `quire graph show --with-ids` lists them.",
        )
    return found
