"""What an adapter for one agent's transcripts gives to the importer."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct


class Session(Struct, kw_only=True):
    """Facts about a session. Those left out keep their stored value."""

    id: str
    title: str | None = None
    project_path: str | None = None
    git_branch: str | None = None
    version: str | None = None


class Message(Struct, kw_only=True):
    uuid: str
    session_id: str
    role: str
    parent_uuid: str | None = None
    timestamp: str | None = None
    text: str | None = None
    content_type: str = "text"
    is_meta: bool = False
    model: str | None = None
    is_sidechain: bool = False
    cwd: str | None = None


Row = Session | Message


class Provider(ABC):
    source: ClassVar[str]

    @abstractmethod
    def roots(self, environment: Mapping[str, str]) -> list[Path]:
        """The folders that hold this agent's transcripts, going by `environment`."""

    @abstractmethod
    def transcripts(self, root: Path) -> Iterator[Path]: ...

    @abstractmethod
    def rows(self, path: Path, record: dict[str, Any]) -> Iterator[Row]:
        """The rows that one line of `path` gives."""
