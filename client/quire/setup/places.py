"""The paths of a host's settings, for the user or for one project."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from quire import hosts
from quire.hosts import Host

_SHARED_SKILLS = ".agents/skills"
"""Below the user's home or the project. Most hosts read it."""


@dataclass(frozen=True)
class Places:
    mcp: Path
    skills: Path
    hooks: Path | None


def known_hosts() -> dict[str, Host]:
    return {name: hosts.load(name) for name in hosts.NAMES}


def places_of(host: Host, root: Path | None) -> Places:
    """The user's files, or those of the project in `root`."""
    files, top = (host.project_files, root) if root else (host.user_files, Path(host.folder))
    shared = (root or Path.home()) / _SHARED_SKILLS
    skills = top / files.skills if files.skills else shared
    return Places(top / files.mcp, skills, top / files.hooks if files.hooks else None)


def is_present(host: Host) -> bool:
    has_files = Path(host.folder).is_dir() or places_of(host, None).mcp.exists()
    return has_files or bool(shutil.which(host.command or host.name))


def project_root() -> Path:
    """The top of the repository or Quire project that we are in, or else the working folder."""
    here = Path.cwd()
    tops = (top for top in (here, *here.parents) if top != Path.home())
    return next((t for t in tops if (t / ".git").exists() or (t / ".quire").exists()), here)
