"""Running git: with a time limit, no prompts and no shell."""

import os
import subprocess
from pathlib import Path

from quire_protocol.errors import QuireError


def git(folder: Path, *arguments: str, timeout: float = 20) -> bytes:
    """What `git ARGUMENTS` prints in `folder`. Never call this on the database thread."""
    # The daemon outlives the shell or git hook that started it, and must not keep its repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
    }
    environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
            start_new_session=True,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise QuireError("timeout", f"git {arguments[0]} took over {timeout:g} s.") from None
    except OSError as error:
        raise QuireError("unavailable", f"Cannot run git in {folder}: {error.strerror}.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        raise QuireError("unavailable", f"git {arguments[0]} failed: {cause}")
    return done.stdout
