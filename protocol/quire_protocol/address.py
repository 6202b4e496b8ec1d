"""Where a Quire home is, and where its daemon listens."""

from __future__ import annotations

import os

from quire_protocol.errors import QuireError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# macOS allows 103 bytes in a socket's path, Linux 107.
_LONGEST_SOCKET_PATH = 103

DAEMON_LOCK = "daemon.lock"
LOG = "logs/quired.log"
MISSED_HOOKS = "missed-hooks"
"""Where a hook that got no answer in time leaves word for the daemon."""

# The variables by which coding agents say where their transcripts are. A client passes on those
# that it has, since the daemon may have been started by a program that had none.
TRANSCRIPT_VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "KIMI_CODE_HOME",
    "PI_CODING_AGENT_DIR",
    "PI_CODING_AGENT_SESSION_DIR",
    "GEMINI_CLI_HOME",
    "OPENCODE_DB",
    "COPILOT_HOME",
    "XDG_DATA_HOME",
    "XDG_CONFIG_HOME",
)


def default_home(environment: Mapping[str, str] = os.environ) -> str:
    data = environment.get("XDG_DATA_HOME") or "~/.local/share"
    home = environment.get("QUIRE_HOME") or os.path.join(data, "quire")
    return os.path.realpath(os.path.expanduser(home))


def agent_path(path: str, environment: Mapping[str, str] = os.environ) -> str:
    """Expand a path that starts as in a shell: with `~`, or with `${VARIABLE:-default}`."""
    if path.startswith("${"):
        choice, _, rest = path[2:].partition("}")
        variable, _, default = choice.partition(":-")
        path = (environment.get(variable) or default) + rest
    return os.path.expanduser(path)


def socket_path(home: str) -> str:
    """The socket of the daemon for `home`. It depends on nothing else, so all clients agree."""
    path = os.path.join(home, "quire.sock")
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        return path

    import hashlib

    name = hashlib.sha256(os.fsencode(home)).hexdigest()[:24]
    # Not $TMPDIR: sandboxes repoint it, and hosts strip it.
    return os.path.join(_private_folder(f"/tmp/quire-{os.getuid()}"), f"{name}.sock")


def _private_folder(path: str) -> str:
    try:
        os.makedirs(path, mode=0o700, exist_ok=True)
    except OSError:
        # In a sandbox. Nothing can be reached through a folder that does not exist.
        if not os.path.lexists(path):
            return path
    found = os.lstat(path)
    if found.st_uid != os.getuid() or found.st_mode & 0o077 or os.path.islink(path):
        raise QuireError(
            "permission_denied",
            f"{path} is not private to you. Remove it, or set QUIRE_HOME to a shorter path.",
        )
    return path
