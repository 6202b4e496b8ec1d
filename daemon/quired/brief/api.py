"""`quire brief`."""

from quire_protocol.methods import brief as methods
from quire_protocol.methods.brief import Brief, BriefParams
from quired.brief.compose import compose, records_read
from quired.brief.conversations import Conversations
from quired.brief.settings import MOST_WORDS, HookSettings
from quired.brief.standing import Standing
from quired.stores.views import View
from quired.usefulness.accesses import Accesses
from quired.wiring import handles


@handles(methods.BRIEF)
def brief(
    params: BriefParams,
    view: View,
    settings: HookSettings,
    standing: Standing,
    conversations: Conversations,
    accesses: Accesses,
) -> Brief:
    sections = standing.sections(view, conversations.stored_id(params.exclude_session))
    told = compose(sections, params.budget or settings.start_words or MOST_WORDS)
    accesses.count(records_read(told))
    return told
