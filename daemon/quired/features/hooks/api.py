"""Answering a hook."""

import threading
import time
from dataclasses import dataclass, field, replace
from functools import lru_cache

from quire_protocol.methods.brief import Brief, BriefSection, SectionName
from quire_protocol.methods.hooks import HookParams
from quired.core.home import Home
from quired.db.database import Database
from quired.features.brief.compose import compose, records_read, spelt_out
from quired.features.brief.sections import BriefSections
from quired.features.brief.settings import MOST_WORDS, HookSettings
from quired.features.capture.worker import Capture
from quired.features.hooks.context import BRIEF_OWED, BRIEFED, follow_context, reason_to_start
from quired.features.hooks.injections import ENDED, Heard, Injections, Remark
from quired.features.hooks.missed import MissedHooks
from quired.features.hooks.relevant import Relevant
from quired.features.hooks.reminders import Reminders
from quired.features.hooks.tools import ToolRemarks
from quired.features.usage.accesses import Accesses
from quired.layers.sessions.queries.scope import Scopes
from quired.projects.views import View

_MOST_PER_PROMPT = 3
_MOST_HELD = 20
_MOST_CONVERSATIONS = 256
_TWIN_SECONDS = 5
"""A hook that is registered twice fires twice within this time."""
_NOTHING = Brief("", [])


@dataclass
class _Conversation:
    turn: threading.Lock = field(default_factory=threading.Lock)
    held: list[Remark] = field(default_factory=list)
    """From moments at which the host takes no text."""
    last_answer: tuple[str | None, str] = (None, "")
    answered_at: float = 0


@dataclass
class Hooks:
    _home: Home
    _settings: HookSettings
    _standing: BriefSections
    _relevant: Relevant
    _reminders: Reminders
    _tools: ToolRemarks
    _db: Database
    _scopes: Scopes
    _injections: Injections
    _missed: MissedHooks
    _accesses: Accesses

    def __post_init__(self) -> None:
        self._finding = threading.Lock()
        self._conversations = lru_cache(_MOST_CONVERSATIONS)(lambda _: _Conversation())

    def answer(self, view: View, params: HookParams) -> Brief:
        """What to inject. It is noted as heard, unless the hook has given up meanwhile."""
        # A subagent has its parent's session id, but has seen none of its context.
        name = params.session_id and "/".join(filter(None, [params.session_id, params.subagent_id]))
        with self._finding:
            conversation = self._conversations(name) if name else _Conversation()
        with conversation.turn:
            heard = self._injections.heard(name)
            try:
                if params.moment == "end":
                    heard.add(ENDED)
                    return _NOTHING
                heard.discard(ENDED)
                return self._answer(view, params, conversation, heard)
            finally:
                heard.save()

    def _answer(
        self, view: View, params: HookParams, conversation: _Conversation, heard: Heard
    ) -> Brief:
        own = self._scopes.stored_id(params.session_id)
        for each in (*self._missed.take_starts(params), params):
            follow_context(self._db, heard, each, own)
        remarks = [*conversation.held, *self._remarks(view, params, heard, own)]
        remarks = list({each.key: each for each in remarks if each.key not in heard}.values())
        conversation.held = remarks[-_MOST_HELD:] if params.mute else []
        if params.mute:
            return _NOTHING

        briefing = BRIEF_OWED in heard and self._settings.start_words > 0
        told = self._composed(self._standing.sections(view, own) if briefing else [], remarks)
        if self._home.read_only or (params.deadline and time.time() > params.deadline):
            return told
        if briefing:
            heard.discard(BRIEF_OWED)
        if briefing and told.sections:
            heard.add(BRIEFED)
        keys = {each.item.id: each.key for each in remarks}
        heard.add(*(keys.get(it.id) or Remark("relevant", it).key for it in spelt_out(told)))

        answer, now = (reason_to_start(params), told.text), time.monotonic()
        is_twin = (
            answer == conversation.last_answer and now < conversation.answered_at + _TWIN_SECONDS
        )
        conversation.last_answer, conversation.answered_at = answer, now
        if is_twin:
            return _NOTHING
        self._accesses.count(records_read(told))
        return told

    def _remarks(
        self, view: View, params: HookParams, heard: Heard, own_session: str | None
    ) -> list[Remark]:
        if params.moment == "prompt" and self._settings.prompt_words:
            related = self._relevant.to_prompt(view, params.prompt, own_session)
            remarks = [Remark("relevant", each) for each in related]
            if not (params.mute or params.subagent_id):
                remarks += self._reminders.to_prompt(view, params.prompt, heard, related)
            return remarks
        if params.moment in ("before_tool", "after_tool"):
            return self._tools.about(view, params, own_session)
        return []

    def _composed(self, brief: list[BriefSection], remarks: list[Remark]) -> Brief:
        settings = self._settings
        briefed = {item.id for each in brief for item in each.items if item.id}
        sections: dict[SectionName, BriefSection] = {}
        for each in remarks:
            if each.item.id not in briefed:
                section = sections.setdefault(each.section, BriefSection(each.section, []))
                section.items.append(each.item)
        if related := sections.get("relevant"):
            del related.items[_MOST_PER_PROMPT:]
        budget = (
            settings.start_words * bool(brief)
            + settings.prompt_words * bool(sections.keys() & {"relevant", "reminder"})
            + settings.edit_words * bool(sections.keys() & {"citing", "collision"})
            + settings.command_words * bool(sections.keys() & {"warning", "fix"})
        )
        return compose([*brief, *sections.values()], min(budget, MOST_WORDS))


def hook(params: HookParams, view: View, hooks: Hooks, capture: Capture) -> Brief:
    if params.session_id and params.moment in ("compact", "compacted", "end"):
        capture.queue(params.session_id)
    if params.moment == "compact":
        return _NOTHING
    return hooks.answer(replace(view, agent=True), params)
