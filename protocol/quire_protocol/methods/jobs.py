"""Scheduled jobs."""

from msgspec import Struct

from quire_protocol.method import Method, Params


class JobState(Struct, kw_only=True):
    name: str
    summary: str
    schedule: str
    next_run: str | None
    last_run: str | None
    outcome: str | None
    """What came of the last run, or why it failed."""
    failed: bool


class JobList(Struct):
    jobs: list[JobState]


class JobParams(Params):
    name: str


LIST = Method("v1.jobs.list", Params, JobList, "List the scheduled jobs.")
RUN = Method("v1.jobs.run", JobParams, JobState, "Run a job now, and wait for it.", writes=True)
