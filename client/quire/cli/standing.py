"""Where things stand, for a bare `quire` and the end of `quire setup`."""

from contextlib import suppress

from quire.cli.calls import call, connect
from quire.cli.progress import showing_backlog
from quire.cli.render.standing import Standing
from quire.setup import plan
from quire.setup.places import is_present, known_hosts
from quire_protocol.errors import QuireError
from quire_protocol.methods import digests, mistakes, sessions, store

_READING_SECONDS = 15
_LATEST_SESSIONS = 30


def survey() -> Standing:
    """A long history is not waited for: the daemon reads on, and the result says so."""
    with showing_backlog("Reading your agents' transcripts"):
        # If this fails for a reason other than time, so do the calls below.
        with suppress(QuireError), connect(timeout=_READING_SECONDS) as daemon:
            daemon.ask(store.SYNC)
        # Unless a project is named, the totals are those of all.
        project = call(store.STATUS).project
        root = project.root if project else None
        overview = call(sessions.OVERVIEW, project=root, limit=_LATEST_SESSIONS)
        found = call(mistakes.LIST, limit=1000).mistakes
        since = overview.sessions[-1].ended_at if overview.sessions else None
        recap = call(digests.RECAP, since=since, limit=_LATEST_SESSIONS)
        status = call(store.STATUS)  # last, so that it counts all that the others have met
    live = [each for each in found if each.state == "live"]
    hosts = [host for host in known_hosts().values() if is_present(host)]
    return Standing(
        status=status,
        overview=overview,
        unfinished=[
            session
            for project in recap.projects
            for branch in project.branches
            for session in branch.sessions
            if session.state
        ],
        live_mistakes=len(live),
        worst_mistake=next(iter(live), None),
        is_connected=any(plan.hooked(host, None) for host in hosts),
    )
