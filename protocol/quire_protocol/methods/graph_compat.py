"""The nine tools of the reference MCP memory server, each with its own arguments and result.

They treat the graph in view as one, so a change goes to the store that holds the entity. There is
no cap on observations, a relation's ends need not exist, and a delete never complains.
"""

from typing import Any

from msgspec import Struct

from quire_protocol.method import Method, Params
from quire_protocol.methods.graph import Camel, Name, Relation, graph_read, graph_write


class Node(Camel):
    name: Name
    entity_type: Name
    observations: list[str]


class Nodes(Struct):
    entities: list[Node]


class NodeRelations(Struct):
    relations: list[Relation]


class NodeGraph(Struct):
    entities: list[Node]
    relations: list[Relation]


class NodeAddition(Camel):
    entity_name: str
    contents: list[str]


class NodeAdded(Camel):
    entity_name: str
    added_observations: list[str]


class NodesAdded(Struct):
    results: list[NodeAdded]


class NodeDeletion(Camel):
    entity_name: str
    observations: list[str]


class NodesDeleted(Struct):
    success: bool
    message: str


class CreateNodesParams(Params):
    entities: list[Node]


class NodeRelationsParams(Params):
    relations: list[Relation]


class NodeAdditionsParams(Params):
    observations: list[NodeAddition]


class DeleteNodesParams(Params, rename="camel"):
    entity_names: list[str]


class NodeDeletionsParams(Params):
    deletions: list[NodeDeletion]


class SearchNodesParams(Params):
    query: str


class OpenNodesParams(Params):
    names: list[str]


CREATE_ENTITIES = graph_write(
    "compat.create_entities",
    CreateNodesParams,
    Nodes,
    "Create entities. A name that exists is skipped, and only new ones are returned.",
)
CREATE_RELATIONS = graph_write(
    "compat.create_relations",
    NodeRelationsParams,
    NodeRelations,
    "Relate entities, with a verb in the active voice. Only new relations are returned.",
)
ADD_OBSERVATIONS = graph_write(
    "compat.add_observations",
    NodeAdditionsParams,
    NodesAdded,
    "Add observations to existing entities. Known ones are skipped.",
)
DELETE_ENTITIES = graph_write(
    "compat.delete_entities",
    DeleteNodesParams,
    NodesDeleted,
    "Remove entities and their relations.",
)
DELETE_OBSERVATIONS = graph_write(
    "compat.delete_observations", NodeDeletionsParams, NodesDeleted, "Remove exact observations."
)
DELETE_RELATIONS = graph_write(
    "compat.delete_relations", NodeRelationsParams, NodesDeleted, "Remove relations."
)
READ_GRAPH = graph_read("compat.read_graph", Params, NodeGraph, "Read the whole graph.")
SEARCH_NODES = graph_read(
    "compat.search_nodes",
    SearchNodesParams,
    NodeGraph,
    "Find entities whose name, type or observations contain a text, in any case.",
)
OPEN_NODES = graph_read("compat.open_nodes", OpenNodesParams, NodeGraph, "Read entities by name.")

TOOLS: tuple[Method[..., Any, Any], ...] = (
    *(CREATE_ENTITIES, CREATE_RELATIONS, ADD_OBSERVATIONS, DELETE_ENTITIES, DELETE_OBSERVATIONS),
    *(DELETE_RELATIONS, READ_GRAPH, SEARCH_NODES, OPEN_NODES),
)
