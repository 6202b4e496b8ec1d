"""One request for a page: its input, the project that it is about, and its response."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs
from starlette.responses import RedirectResponse, Response

from quire.connection import Connection
from quire.web.site import Site
from quire_protocol.errors import QuireError
from quire_protocol.method import A, Method, P, R, ViewName
from quire_protocol.methods import browsing
from quire_protocol.methods.browsing import KnownProject

ALL = "all"
"""In an address, in place of a project's path."""


@dataclass(frozen=True)
class Visit:
    site: Site
    daemon: Connection
    given: dict[str, str]
    """The query string, the form and the parts of the path, by name."""
    projects: list[KnownProject]
    project: KnownProject | None
    """The one that calls are about. None stands for all of them, with the global store."""
    view: ViewName
    """In which a checkout is read. Started with `local`, the page offers no other project."""

    @classmethod
    def begin(cls, site: Site, daemon: Connection, given: dict[str, str]) -> "Visit":
        """The address chooses the project, or else the folder in which the page was started."""
        known = daemon.ask(browsing.PROJECTS)
        projects, is_local = known.projects, known.view == "local"
        current = next((each for each in projects if each.is_current), None)
        visit = cls(site, daemon, given, projects, current, "local" if is_local else "project")
        return visit.at(given["project"]) if given.get("project") else visit

    def at(self, path: str) -> "Visit":
        """The same visit, with calls that are about the project with this path."""
        found = next((each for each in self.projects if each.path == path), None)
        if not (found or (path == ALL and self.view != "local")):
            raise QuireError("not_found", f"This page has no project at {path}.")
        return replace(self, project=found)

    def following(self, project: KnownProject | None) -> "Visit":
        """The choice moves to `project` for what is shown of it, unless all are chosen."""
        if self.project and project and project in self.projects:
            return replace(self, project=project, given=self.given | {"project": project.path})
        return self

    def by_store(self) -> Iterator["Visit"]:
        """Visits that together see each record and entity of the choice once."""
        yield self
        if self.project is None:
            checked_out = (each for each in self.projects if each.checkout)
            yield from (replace(self, project=each, view="local") for each in checked_out)

    @property
    def choice(self) -> str:
        return self.project.path if self.project else ALL

    @property
    def scope(self) -> dict[str, Any]:
        """The choice, as the params of a method on sessions."""
        return {"project": self.project.path} if self.project else {"all_projects": True}

    def get(self, name: str) -> str | None:
        return self.given.get(name) or None

    def text(self, name: str) -> str:
        return self.given.get(name, "")

    def number(self, name: str) -> int:
        return int(self.text(name)[:9]) if self.text(name).isdecimal() else 0

    def require(self, name: str) -> str:
        if not (value := self.get(name)):
            raise QuireError("invalid_request", f"The address lacks `{name}`.")
        return value

    def call(self, method: Method[A, P, R], /, *args: A.args, **fields: A.kwargs) -> R:
        checkout = self.project.checkout if self.project else None
        view = self.view if checkout else "global"
        params = structs.replace(method.params(*args, **fields), cwd=checkout, view=view)
        return self.daemon.send(method, params)

    def link(self, *path: str, fragment: str = "", **query: object) -> str:
        """An address that keeps the choice of project, unless `query` makes another."""
        query.setdefault("project", self.get("project"))
        return self.site.link(*path, fragment=fragment, **query)

    def render(self, template: str, code: int = 200, /, **values: object) -> Response:
        own = {"visit": self, "given": self.given, "link": self.link}
        return self.site.render(template, code, **own, **values)

    def redirect(self, *path: str, fragment: str = "", **query: object) -> Response:
        return RedirectResponse(self.link(*path, fragment=fragment, **query), 303)
