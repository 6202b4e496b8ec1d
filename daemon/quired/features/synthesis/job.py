"""The `synthesize` job."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

from msgspec import Meta

from quire_protocol.errors import QuireError
from quired.core.config import Settings
from quired.core.job import Job
from quired.core.lifetime import Lifetime
from quired.core.model_command import ModelCommand
from quired.features.synthesis import asking, rules
from quired.features.synthesis.items import Item, Items
from quired.features.synthesis.links import Links
from quired.features.synthesis.reports import Reports
from quired.features.synthesis.rules import AdvisoryLink
from quired.index.model import Unusable
from quired.projects.registry import Projects
from quired.projects.store import Store
from quired.projects.views import View

# A model may cost money, so a large store is worked through over several nights, newest first.
_QUESTIONS_A_RUN = 5
_PROBLEMS_NAMED = 5


class SynthesizeSettings(Settings, frozen=True):
    table: ClassVar[str] = "synthesize"
    from_environment: ClassVar[bool] = False

    schedule: str = "0 3 * * *"
    """When it runs, in cron's syntax, or `off`."""
    folders: list[str] = []
    """The folders whose reports are copied into memory."""
    similarity: Annotated[float, Meta(gt=0, le=1)] = 0.6
    """The cosine from which two items count as being about the same thing."""

    def __post_init__(self) -> None:
        for folder in self.folders:
            if not os.path.isabs(os.path.expanduser(folder)):
                raise ValueError(f"each of `folders` starts with / or ~, and {folder!r} does not")


@dataclass
class Synthesize(Job):
    name = "synthesize"
    summary = "Snapshot reports, and find links between records and entities."

    _settings: SynthesizeSettings
    _projects: Projects
    _reports: Reports
    _items: Items
    _links: Links
    _command: ModelCommand
    _lifetime: Lifetime

    def __post_init__(self) -> None:
        super().__init__(self._settings.schedule)

    def run(self) -> str:
        problems: list[str] = []
        tally = Counter[str]()
        for folder in self._settings.folders:
            tally["reports"] += self._reports.snapshot(
                Path(folder).expanduser().resolve(), problems
            )
        for store in self._projects.stores():
            try:
                if store.reachable:
                    self._connect(store, tally)
            except QuireError as error:
                self._lifetime.raise_if_stopping()
                problems.append(error.message)

        outcome = "Reports copied: {}. Advisory links: {}, new: {}.".format(
            tally["reports"], tally["links"], tally["new"]
        )
        if tally["without model"]:
            outcome += " Meanings were not compared: see `quire model status`."
        if problems := list(dict.fromkeys(problems)):
            more = [f"And {len(rest)} more."] if (rest := problems[_PROBLEMS_NAMED:]) else []
            raise QuireError("unavailable", " ".join([outcome, *problems[:_PROBLEMS_NAMED], *more]))
        return outcome

    def _connect(self, store: Store, tally: Counter[str]) -> None:
        """Bring up to date the links that have an end in `store`."""
        self._lifetime.raise_if_stopping()
        stores = tuple(dict.fromkeys([store, self._projects.global_store]))
        view = View("project" if store.root else "global", stores, None, None, agent=False)
        items = self._items.everything(view)
        found = [*rules.shared_files(items), *rules.mentions(items)]
        try:
            vectors = list(self._items.meanings(items))
            found += rules.similar(items, vectors, self._settings.similarity)
        except Unusable:
            tally["without model"] += 1
        found = [link for link in found if _concerns(store, link) and not rules.is_stated(link)]
        self._links.keep_only(store, found + self._links.judged(view))
        try:
            tally["new"] += self._links.add(store, found)
            if self._command.is_set and store.trusted:
                self._ask(store, [item for item in items if item.for_agents], found, tally)
        finally:
            tally["links"] += self._links.count(store)

    def _ask(
        self, store: Store, items: list[Item], hints: list[AdvisoryLink], tally: Counter[str]
    ) -> None:
        own = [item for item in items if item.store == store and len(items) > 1]
        waiting = self._links.unasked(store, own)
        waiting.sort(key=lambda item: item.document.time or "~", reverse=True)  # notes have none
        for start in range(0, len(waiting), asking.NEW_AT_ONCE)[:_QUESTIONS_A_RUN]:
            new = waiting[start : start + asking.NEW_AT_ONCE]
            answers = list(asking.ask(self._command, new, items, hints))
            tally["new"] += self._links.add(store, [a for a in answers if _concerns(store, a)])
            self._links.note_asked(store, new)


def _concerns(store: Store, link: AdvisoryLink) -> bool:
    return store in (link.source.store, link.target.store)
