"""What was found, where this project stands, its worst mistake, and what to try next."""

from msgspec import Struct

from quire.cli import output
from quire.display import local_time
from quire_protocol.methods.digests import RecapSession
from quire_protocol.methods.mistakes import Mistake
from quire_protocol.methods.sessions import SessionOverview
from quire_protocol.methods.store import StoreStatus
from quire_protocol.outcomes import outcome_label
from quire_protocol.text import count, short_id


class Standing(Struct, kw_only=True):
    status: StoreStatus
    overview: SessionOverview
    unfinished: list[RecapSession]
    """Those of the overview's sessions that are open, or never landed."""
    live_mistakes: int
    worst_mistake: Mistake | None
    is_connected: bool
    """Whether any agent program has Quire's hooks."""


def standing(found: Standing) -> None:
    stats = found.status.sessions
    if stats.sessions:
        messages = count(stats.messages, "message")
        output.prose(f"Quire has read {count(stats.sessions, 'session')}, with {messages}.")
    else:
        output.prose("Quire has found no transcripts of coding agents on this machine yet.")
    if stats.pending_files:
        left = count(stats.pending_files, "transcript")
        output.prose((f"It has {left} still to read, so this is not the whole picture.", "yellow"))
    if found.overview.sessions or found.status.project:
        scope = found.overview.scope
        output.say(("\nAll projects" if scope == "all projects" else f"\n{scope}", "bold"))
        _facts(_project(found))
    if mistake := found.worst_mistake:
        among = f" (of {found.live_mistakes:,})" * (found.live_mistakes > 1)
        output.say((f"\nThe costliest recurring mistake{among}", "bold"))
        _facts(_mistake(mistake))
    output.say(("\nTry next", "bold"))
    _facts(_next_steps(found))


def _project(found: Standing) -> dict[str, str | None]:
    overview, counts = found.overview, found.status.counts
    agents = ", ".join(f"{each.sessions:,} {each.name}" for each in overview.providers)
    facts: dict[str, str | None] = {"sessions": agents or "none yet"}
    for last in overview.sessions[:1]:
        outcome = None if last.outcome == "unknown" else outcome_label(last.outcome)
        about = ", ".join(filter(None, [local_time(last.ended_at), *last.branches[-1:], outcome]))
        facts["latest"] = f"{short_id(last.id)}  {last.title or 'Untitled session'} ({about})"
    for newest in sorted(found.unfinished, key=lambda each: each.ended_at or "")[-1:]:
        share = f"{len(found.unfinished):,} of the last {len(overview.sessions):,}"
        facts["unfinished"] = f"{share}, most recently {short_id(newest.id)}  {newest.title or ''}"
    records = {"active": counts.get("active", 0), "waiting for review": counts.get("candidate", 0)}
    facts["records"] = output.tally(**records) or None
    return facts


def _mistake(mistake: Mistake) -> dict[str, str | None]:
    line = mistake.instruction
    cost = f"{count(mistake.sessions, 'session')}, wasting {count(mistake.wasted_calls, 'call')}"
    return {
        "command": mistake.command,
        "error": mistake.error,
        "met in": f"{cost}, last on {local_time(mistake.last_seen)[:10] or 'an unknown day'}",
        "follows": f"{line.file}:{line.line}" if line else None,
        "suggest": mistake.suggestion,
    }


def _next_steps(found: Standing) -> dict[str, str | None]:
    has_history = bool(found.overview.sessions)
    steps = [
        (not found.is_connected, "quire setup", "Connect your agents to this memory."),
        (not has_history, "quire demo", "See what Quire does, on an invented project."),
        (found.status.counts.get("candidate"), "quire inbox", "Review what agents propose."),
        (found.worst_mistake, "quire mistakes", "See every such mistake, and its fix."),
        (has_history, "quire recap", "See what was done, and what is open."),
        (has_history and found.status.project, "quire why FILE", "Learn why some code is there."),
        (has_history, "quire search WORDS", "Ask about anything that was said or run."),
        (not has_history, "quire add TEXT", "Write down what every agent should know."),
    ]
    fitting = [(command, purpose) for applies, command, purpose in steps if applies]
    return dict([*fitting[:4], ("quire help", "List the commands.")])


def _facts(named: dict[str, str | None]) -> None:
    output.facts({f"  {name}": text and output.one_line(text) for name, text in named.items()})
