"""A recap, arranged for the overview. No I/O."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from quire_protocol.methods.digests import MainCommit, Recap, RecapProject, RecapSession
from quire_protocol.times import local_day


class Work(NamedTuple):
    project: RecapProject
    branch: str | None
    session: RecapSession


@dataclass
class Day:
    branches: dict[tuple[str, str | None], list[Work]] = field(default_factory=dict)
    """By the project's path and the branch."""
    commits: list[MainCommit] = field(default_factory=list)
    """Those that no session made."""


def work_in(recap: Recap) -> list[Work]:
    """The latest first."""
    found = (
        Work(project, branch.name, session)
        for project in recap.projects
        for branch in project.branches
        for session in branch.sessions
    )
    return sorted(found, key=lambda each: each.session.ended_at or "", reverse=True)


def by_day(recap: Recap) -> Iterator[tuple[str, Day]]:
    """By local date, the latest first."""
    days = defaultdict[str, Day](Day)
    for work in work_in(recap):
        day = days[local_day(work.session.ended_at)]
        day.branches.setdefault((work.project.path, work.branch), []).append(work)
    for project in recap.projects:
        for commit in reversed(project.other_commits):
            days[local_day(commit.time)].commits.append(commit)
    return ((day, days[day]) for day in sorted(days, reverse=True))
