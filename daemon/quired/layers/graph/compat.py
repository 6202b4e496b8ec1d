"""The reference MCP memory server's nine tools, over the graph in view."""

from quire_protocol.errors import QuireError
from quire_protocol.methods.graph_compat import (
    CreateNodesParams,
    DeleteNodesParams,
    Node,
    NodeAdded,
    NodeAdditionsParams,
    NodeDeletionsParams,
    NodeGraph,
    NodeRelations,
    NodeRelationsParams,
    Nodes,
    NodesAdded,
    NodesDeleted,
    OpenNodesParams,
    SearchNodesParams,
)
from quired.layers.graph.editor import Edit, editing
from quired.layers.graph.reader import EntityRow, GraphReader, VisibleGraph
from quired.layers.graph.walks import EITHER, FORWARD
from quired.projects.views import View


@editing
def create_entities(params: CreateNodesParams, graph: VisibleGraph, edit: Edit) -> Nodes:
    created = []
    for each in params.entities:
        if not graph.get(each.name):
            edit.observe(edit.create(graph.own, each.name, each.entity_type), each.observations)
            created.append(each)
    return Nodes(created)


@editing
def create_relations(params: NodeRelationsParams, graph: VisibleGraph, edit: Edit) -> NodeRelations:
    known = set(graph.relations(FORWARD, {each.source for each in params.relations}))
    created = [each for each in dict.fromkeys(params.relations) if each not in known]
    for each in created:
        edit.link(graph.own, each)
    return NodeRelations(created)


@editing
def add_observations(params: NodeAdditionsParams, graph: VisibleGraph, edit: Edit) -> NodesAdded:
    results = []
    for each in params.observations:
        if not (row := graph.get(each.entity_name)):
            raise QuireError("not_found", f"Entity with name {each.entity_name} not found")
        known = set(edit.observations(row.id).values())
        added = [content for content in each.contents if content not in known]
        edit.observe(row.id, added)
        results.append(NodeAdded(each.entity_name, added))
    return NodesAdded(results)


@editing
def delete_entities(params: DeleteNodesParams, graph: VisibleGraph, edit: Edit) -> NodesDeleted:
    rows = graph.lookup(params.entity_names)
    # A name may have relations and no entity.
    for relation in graph.relations(EITHER, set(params.entity_names) - rows.keys()):
        for owner in graph.visibility.owners:
            edit.unlink(owner, relation)
    for row in rows.values():
        edit.remove(row)
    return NodesDeleted(True, "Entities deleted successfully")


@editing
def delete_observations(
    params: NodeDeletionsParams, graph: VisibleGraph, edit: Edit
) -> NodesDeleted:
    for each in params.deletions:
        if row := graph.get(each.entity_name):
            lines = edit.observations(row.id).items()
            edit.retract(row.id, [number for number, line in lines if line in each.observations])
    return NodesDeleted(True, "Observations deleted successfully")


@editing
def delete_relations(params: NodeRelationsParams, graph: VisibleGraph, edit: Edit) -> NodesDeleted:
    for each in params.relations:
        for owner in graph.visibility.owners:
            if each in graph.relations(FORWARD, [each.source]):
                edit.unlink(owner, each)
    return NodesDeleted(True, "Relations deleted successfully")


def read_graph(view: View, reader: GraphReader) -> NodeGraph:
    graph = reader.of(view)
    return NodeGraph(_nodes(graph, graph.everything()), graph.all_relations())


def search_nodes(params: SearchNodesParams, view: View, reader: GraphReader) -> NodeGraph:
    graph, query = reader.of(view), params.query.lower()
    nodes = [
        node
        for node in _nodes(graph, graph.everything())
        if any(query in text.lower() for text in (node.name, node.entity_type, *node.observations))
    ]
    return NodeGraph(nodes, graph.relations(EITHER, [node.name for node in nodes]))


def open_nodes(params: OpenNodesParams, view: View, reader: GraphReader) -> NodeGraph:
    graph = reader.of(view)
    rows = graph.lookup(params.names)
    nodes = _nodes(graph, sorted(rows.values()))
    return NodeGraph(nodes, graph.relations(EITHER, rows))


def _nodes(graph: VisibleGraph, rows: list[EntityRow]) -> list[Node]:
    entities = graph.describe(rows, "all")
    return [Node(each.name, each.entity_type, each.observations or []) for each in entities]
