"""A store: a folder of Markdown, described by its `store.toml`."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import msgspec
import tomlkit

from quire_protocol.errors import QuireError
from quire_protocol.methods.records import Access
from quire_protocol.methods.store import Visibility
from quired.core.files import signature
from quired.core.text import decode_text
from quired.core.toml import parse_toml

GLOBAL = "global"
IN_TREE = ".quire"
MANIFEST = "store.toml"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Store:
    key: str
    """What its records' rows are filed under: `GLOBAL`, a checkout's id, or `untrusted_key`."""
    owner: str
    """What its graph and candidates are filed under: `GLOBAL`, or the id of a project."""
    scope: str
    """`global`, or `project:<id>`."""
    path: Path
    candidates: Path
    root: Path | None = None
    """The checkout that receipts are relative to."""
    trusted: bool = True
    private: Path | None = None
    """Beside a `.quire/` of the user's, the folder in the home for what git must never see."""
    manifest: "Manifest | None" = None
    """What `.quire/store.toml` said when this store was looked up."""

    @property
    def folders(self) -> tuple[Path, ...]:
        """Those that have `records/` and `knowledge/`."""
        return (self.path, self.private) if self.private else (self.path,)

    @property
    def in_tree(self) -> bool:
        return self.root is not None and self.path == self.root / IN_TREE

    @property
    def reachable(self) -> bool:
        """False once `.quire/` has vanished, as by `git clean`, or has become another store."""
        if not self.in_tree:
            return True
        return has_manifest(self.path) and sound_manifest(self.path) == self.manifest

    def require_reachable(self) -> None:
        if not self.reachable:
            raise QuireError(
                "not_initialized", f"{self.path} has vanished. Run `quire init` to bring it back."
            )

    def shares(self, path: str | Path) -> bool:
        """Whether `path` is in the part of the store that git tracks."""
        shared = self.manifest is not None and self.manifest.visibility == "shared"
        return shared and Path(path).is_relative_to(self.path)

    def is_private(self, path: str | Path) -> bool:
        return self.private is not None and Path(path).is_relative_to(self.private)

    def folder_for(self, access: Access, replacing: Collection[str | Path] = ()) -> Path:
        """Where a new record goes. A successor repeats its predecessor, so it stays beside that."""
        withheld = access == "human" and self.shares(self.path) and not replacing
        if self.private and (withheld or any(map(self.is_private, replacing))):
            return self.private
        return self.path

    def holds(self, path: str | Path) -> bool:
        """Whether `path` is in the store, even once its links are followed."""
        return os.path.realpath(path).startswith(self._real_folders)

    @cached_property
    def _real_folders(self) -> tuple[str, ...]:
        return tuple(f"{os.path.realpath(top)}/" for top in (*self.folders, self.candidates))


class Manifest(msgspec.Struct, frozen=True, omit_defaults=True):
    format_version: int
    scope: Literal["global", "project"]
    visibility: Visibility
    project_id: str | None = None
    project_name: str | None = None

    def encode(self) -> bytes:
        return tomlkit.dumps(msgspec.to_builtins(self)).encode()


def has_manifest(folder: str | Path) -> bool:
    # A repository could link `.quire` to any folder of the user's.
    return os.path.isfile(f"{folder}/{MANIFEST}") and not os.path.islink(folder)


def read_manifest(folder: Path) -> Manifest | None:
    if not has_manifest(folder):
        return None
    return _parse_manifest(folder / MANIFEST, signature(folder / MANIFEST))


def sound_manifest(folder: Path) -> Manifest | None:
    """One project's broken store.toml must not stop work that visits them all, such as a backup."""
    try:
        return read_manifest(folder)
    except (QuireError, OSError):
        return None


def declared_id(folder: Path) -> str | None:
    manifest = sound_manifest(folder)
    return manifest.project_id if manifest else None


def untrusted_key(checkout_id: str) -> str:
    """Keeps a stranger's records apart from the user's. The view `forgotten_by_store` knows it."""
    return f"{checkout_id}-untrusted"


@lru_cache(maxsize=256)
def _parse_manifest(path: Path, _signature: str | None) -> Manifest:
    try:
        fields = parse_toml(decode_text(path.read_bytes()))
        manifest = msgspec.convert(fields, Manifest, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise QuireError("invalid_state", f"{path}: {error}. Correct that file.") from None
    if manifest.format_version > FORMAT_VERSION:
        raise QuireError("unsupported_version", f"{path} is from a newer Quire. Upgrade Quire.")
    return manifest
