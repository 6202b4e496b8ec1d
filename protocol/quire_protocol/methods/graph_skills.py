"""The skill library: Markdown instructions, installed into the graph from folders and git."""

from msgspec import Struct

from quire_protocol.method import Method, Params
from quire_protocol.methods.graph import graph_read


class LibrarySkill(Struct):
    name: str
    entity: str
    """`skill:<source slug>:<name>`."""
    description: str
    version: str


class SkillShelf(Struct):
    """The skills of one source."""

    source: str
    slug: str
    skills: list[LibrarySkill]
    skipped: list[str] = []
    """Files that were left out, each with its cause."""


class SkillLibrary(Struct):
    sources: list[SkillShelf]


class SkillSourceParams(Params):
    source: str
    """A git URL, or a folder, which may be relative to `cwd`."""


class InstallSkillsParams(SkillSourceParams):
    all: bool = False
    """Install every skill of the source, and remove those that it no longer has."""
    select: list[str] = []


class UpdateSkillsParams(Params):
    source: str | None = None
    """A source or its slug. By default, every source."""


class SkillParams(Params):
    name: str
    """A skill's short name or entity name. To remove, also a source or its slug."""


class SkillChanges(Struct):
    """Entity names, by what happened to them."""

    installed: list[str] = []
    updated: list[str] = []
    unchanged: list[str] = []
    removed: list[str] = []
    skipped: list[str] = []
    """Files that were left out, each with its cause."""


class SkillText(LibrarySkill):
    source: str
    body: str


LIST = graph_read("skills.list", Params, SkillLibrary, "List the installed skills, by source.")
SHOW = graph_read("skills.show", SkillParams, SkillText, "Read an installed skill.")
OFFER = Method(
    "v1.graph.skills.offer",
    SkillSourceParams,
    SkillShelf,
    "Fetch a source, and list what could be installed from it.",
    writes=True,
)
INSTALL = Method(
    "v1.graph.skills.install", InstallSkillsParams, SkillChanges, "Install skills.", writes=True
)
UPDATE = Method(
    "v1.graph.skills.update",
    UpdateSkillsParams,
    SkillChanges,
    "Bring installed skills up to date.",
    writes=True,
)
REMOVE = Method(
    "v1.graph.skills.remove", SkillParams, SkillChanges, "Remove installed skills.", writes=True
)
