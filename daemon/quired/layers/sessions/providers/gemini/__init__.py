"""Gemini CLI."""

from quired.layers.sessions.providers.gemini.chat import Chat
from quired.layers.sessions.providers.gemini.messages import TOOLS
from quired.layers.sessions.providers.provider import Provider
from quired.layers.sessions.reading.formats import Assembled, JsonDocument, Position, Record
from quired.layers.sessions.reading.values import tables


class WholeChat(Assembled):
    """The older form: one document, which is read as its header and then each message."""

    def assemble(self, path: str, position: Position, size: int) -> list[Record]:
        return [
            each
            for records in JsonDocument().records(path, position, size)
            for _, chat in records
            for each in (chat, *tables(chat.get("messages")))
        ]


class OldChat(Chat):
    file_format = WholeChat()


class Gemini(Provider):
    source = "gemini"
    toolset = TOOLS
    resume = ("gemini", "--resume", "{session}")
    homes = ("${GEMINI_CLI_HOME:-~}/.gemini",)
    inside = ("tmp",)
    layout = {r"[^/]+/chats/([^/]+/)?[^/]+\.jsonl": Chat, r"[^/]+/chats/.+\.json": OldChat}

    def successor(self, path: str) -> str | None:
        return f"{path}l" if path.endswith(".json") else None
