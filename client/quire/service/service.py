"""What systemd and launchd have in common."""

import os
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from quire_protocol.errors import QuireError

COMMAND_SECONDS = 60


class Service(ABC):
    """The user's one Quire service, as `path` defines it or would."""

    manager: ClassVar[str]

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def files(self, home: str, environment: dict[str, str]) -> dict[Path, str]:
        """The text of each file that has this copy of Quire serve `home`."""

    @abstractmethod
    def serves(self, home: str) -> bool:
        """Whether the installed definition is for `home`."""

    @abstractmethod
    def program(self) -> str:
        """What the installed definition runs."""

    def runs_this_copy(self) -> bool:
        # By folder, since an environment's interpreter has several names.
        return os.path.dirname(self.program()) == os.path.dirname(sys.executable)

    @abstractmethod
    def enable(self) -> None: ...

    @abstractmethod
    def disable(self) -> None: ...

    @abstractmethod
    def start(self, home: str, seconds: float) -> None:
        """Return once the daemon is listening."""

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def state(self) -> str:
        """The manager's own word for how the daemon is."""


def template(name: str) -> str:
    """A file of `systemd/`: beside this module in a wheel, and at the top of a checkout."""
    here = Path(__file__).parent
    folder = here / "units" if (here / "units").is_dir() else here.parents[2] / "systemd"
    return (folder / name).read_text(encoding="utf-8")


def control(*command: str, seconds: float = COMMAND_SECONDS, check: bool = True) -> str:
    """What a manager's command prints."""
    # Agents strip the variable by which systemctl finds the user's manager.
    environment = {"XDG_RUNTIME_DIR": f"/run/user/{os.getuid()}", **os.environ}
    try:
        done = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise QuireError("timeout", f"`{' '.join(command)}` has not ended. Try again.") from None
    except OSError as error:
        raise QuireError("unavailable", f"Cannot run {command[0]}: {error.strerror}.") from None
    if check and done.returncode:
        cause = " ".join(done.stderr.split()).rstrip(".") or f"status {done.returncode}"
        raise QuireError("unavailable", f"`{' '.join(command)}` failed: {cause}.")
    return done.stdout.strip()
