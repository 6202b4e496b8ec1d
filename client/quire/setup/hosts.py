"""Where each host keeps its settings. This file holds facts about hosts, and nothing else."""

import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from quire.installation import config_folder


@dataclass(frozen=True)
class Places:
    mcp: Path
    skills: Path
    hooks: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Host:
    name: str
    title: str
    command: str
    folder: Path
    user: Places
    project: Places
    """Relative to the project's root."""
    mcp_key: str = "mcpServers"
    mcp_extras: dict[str, str] = field(default_factory=dict)
    hook_timeout: int = 3
    """In the host's own unit."""
    flat_hooks: bool = False
    """Whether handlers stand directly in an event's list, rather than in groups."""
    hooks_switch: tuple[tuple[str, ...], bool] | None = None
    """A setting, and the value of it that turns every hook off."""
    advice: str | None = None

    @property
    def is_present(self) -> bool:
        return self.folder.is_dir() or self.user.mcp.exists() or bool(shutil.which(self.command))

    def places(self, root: Path | None) -> Places:
        """The user's files, or those of the project in `root`."""
        if root is None:
            return self.user
        mcp, skills, hooks = self.project.mcp, self.project.skills, self.project.hooks
        return Places(root / mcp, root / skills, hooks and root / hooks)


def known_hosts() -> dict[str, Host]:
    home = Path.home()
    claude = _folder("CLAUDE_CONFIG_DIR", home / ".claude")
    codex = _folder("CODEX_HOME", home / ".codex")
    gemini = _folder("GEMINI_CLI_HOME", home) / ".gemini"
    pi = _folder("PI_CODING_AGENT_DIR", home / ".pi/agent")
    cursor, zed = home / ".cursor", config_folder() / "zed"
    apps = home / "Library/Application Support" if sys.platform == "darwin" else config_folder()
    skills = Path(".agents/skills")
    hosts = [
        Host(
            name="claude",
            title="Claude Code",
            command="claude",
            folder=claude,
            user=Places(
                _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json",
                claude / "skills",
                claude / "settings.json",
            ),
            project=Places(
                Path(".mcp.json"), Path(".claude/skills"), Path(".claude/settings.json")
            ),
            mcp_extras={"type": "stdio"},
            hooks_switch=(("disableAllHooks",), True),
        ),
        Host(
            name="codex",
            title="Codex",
            command="codex",
            folder=codex,
            user=Places(codex / "config.toml", home / skills, codex / "hooks.json"),
            project=Places(Path(".codex/config.toml"), skills, Path(".codex/hooks.json")),
            mcp_key="mcp_servers",
            hooks_switch=(("features", "hooks"), False),
            advice="Codex runs a new hook only once you have approved it: type /hooks there.",
        ),
        Host(
            name="gemini",
            title="Gemini CLI",
            command="gemini",
            folder=gemini,
            user=Places(gemini / "settings.json", home / skills, gemini / "settings.json"),
            project=Places(Path(".gemini/settings.json"), skills, Path(".gemini/settings.json")),
            hook_timeout=3000,
        ),
        Host(
            name="cursor",
            title="Cursor",
            command="cursor",
            folder=cursor,
            user=Places(cursor / "mcp.json", home / skills, cursor / "hooks.json"),
            project=Places(Path(".cursor/mcp.json"), skills, Path(".cursor/hooks.json")),
            mcp_extras={"type": "stdio"},
            flat_hooks=True,
        ),
        Host(
            name="vscode",
            title="VS Code",
            command="code",
            folder=apps / "Code/User",
            user=Places(apps / "Code/User/mcp.json", home / skills),
            project=Places(Path(".vscode/mcp.json"), skills),
            mcp_key="servers",
            mcp_extras={"type": "stdio"},
        ),
        Host(
            name="zed",
            title="Zed",
            command="zed",
            folder=zed,
            user=Places(zed / "settings.json", home / skills),
            project=Places(Path(".zed/settings.json"), skills),
            mcp_key="context_servers",
        ),
        Host(
            name="pi",
            title="Pi",
            command="pi",
            folder=pi,
            user=Places(pi / "mcp.json", home / skills),
            project=Places(Path(".pi/mcp.json"), skills),
            mcp_extras={"exposure": "direct"},
        ),
    ]
    return {host.name: host for host in hosts}


def project_root() -> Path:
    """The top of the repository or Quire project that we are in, or else the working folder."""
    here = Path.cwd()
    tops = (top for top in (here, *here.parents) if top != Path.home())
    return next((t for t in tops if (t / ".git").exists() or (t / ".quire").exists()), here)


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()
