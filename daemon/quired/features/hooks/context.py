"""Following what a conversation's context holds, through starts, resumptions and compactions."""

from quire_protocol.methods.hooks import HookParams
from quired.db.database import Database
from quired.features.hooks.injections import Heard

BRIEF_OWED = "brief-owed"
BRIEFED = "briefed"
_SILENT_ON_COMPACTION = ("gemini", "copilot")
"""The hosts whose compactions show in their transcripts alone."""


def follow_context(db: Database, heard: Heard, params: HookParams, session: str | None) -> None:
    """Forget what the conversation has lost, and note whether it needs the brief."""
    reason = reason_to_start(params)
    if reason in ("resume", "reload"):
        if BRIEFED not in heard:
            heard.add(BRIEF_OWED)
    elif reason == "fork":
        heard.add(BRIEFED)
    elif reason:
        heard.clear()
        heard.add(BRIEF_OWED)

    if params.host in _SILENT_ON_COMPACTION and not params.subagent_id:
        summary = session and db.value(_LAST_SUMMARY, (session,))
        if summary and summary not in heard:
            heard.clear()
            heard.add(BRIEF_OWED, summary)


def reason_to_start(params: HookParams) -> str | None:
    if params.moment == "compacted":
        return "compact"
    return (params.source or "startup") if params.moment == "start" else None


_LAST_SUMMARY = """
    SELECT 'summary/' || id FROM summaries AS s JOIN messages AS m ON m.uuid = s.id
    WHERE s.session_id = ? AND m.agent_id IS NULL ORDER BY m.seq DESC LIMIT 1
"""
