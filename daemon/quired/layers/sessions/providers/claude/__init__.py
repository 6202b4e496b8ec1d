"""Claude Code."""

from quired.layers.sessions.providers.claude.agents import AgentDescription, WorkflowRun
from quired.layers.sessions.providers.claude.conversation import TOOLS, Conversation
from quired.layers.sessions.providers.provider import Provider


class Claude(Provider):
    source = "claude"
    toolset = TOOLS
    resume = ("claude", "--resume", "{session}")
    homes = ("${CLAUDE_CONFIG_DIR:-~/.claude}", "${CLAUDE_CONFIG_DIR:-~/.config/claude}")
    inside = ("projects",)
    layout = {
        r"[^/]+/[^/]+\.jsonl": Conversation,
        r"[^/]+/[^/]+/subagents/(workflows/[^/]+/)?agent-[^/]+\.jsonl": Conversation,
        r"[^/]+/[^/]+/subagents/(workflows/[^/]+/)?agent-[^/]+\.meta\.json": AgentDescription,
        r"[^/]+/[^/]+/workflows/[^/]+\.json": WorkflowRun,
    }
