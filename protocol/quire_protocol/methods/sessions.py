"""Sessions: what agents and people said and did."""

from msgspec import Struct


class SessionStats(Struct):
    roots: list[str]
    sessions: int
    messages: int
    pending_files: int
    bad_lines: int
