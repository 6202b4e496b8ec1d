"""Copilot Chat in VS Code."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from quired.layers.sessions.providers.provider import Provider
from quired.layers.sessions.providers.vscode.log import ChatLog
from quired.layers.sessions.providers.vscode.responses import Round, rounds_of
from quired.layers.sessions.reading.calls import Toolset
from quired.layers.sessions.reading.formats import JsonDocument, Record, first_record
from quired.layers.sessions.reading.reader import UNCOUNTED, Reader, Rows, Tokens
from quired.layers.sessions.reading.rows import Amendment, TitleRank
from quired.layers.sessions.reading.values import number, parsed, string, table, text_of, total
from quired.layers.sessions.reading.wrapping import answered

TOOLS = Toolset(
    {
        "shell": "run_in_terminal get_terminal_output",
        "read": "read_file",
        "edit": "create_file edit_file insert_edit_into_file replace_string_in_file"
        " multi_replace_string_in_file apply_patch edit_notebook_file",
        "search": "grep_search file_search semantic_search list_dir list_code_usages fetch_webpage",
        "plan": "manage_todo_list",
        "delegate": "runSubagent search_subagent",
        "ask": "ask_questions vscode_askQuestions",
    },
    r"Command exited with code (-?\d{1,9})\s*\Z",
)

_SETTINGS = ("${XDG_CONFIG_HOME:-~/.config}", "~/Library/Application Support")
_EDITIONS = ("Code", "Code - Insiders", "VSCodium")
_SERVERS = ("~/.vscode-server/data", "~/.vscode-server-insiders/data")
_DRIVE = re.compile(r"/[A-Za-z]:")


class ChatSession(Reader):
    toolset = TOOLS
    file_format = ChatLog()

    def read(self, record: Record) -> Rows:
        if "chat" in record:
            chat, path = record["chat"], Path(self.path)
            self.session.id = f"vscode:{string(chat.get('sessionId')) or path.stem}"
            self.note_time(chat.get("creationDate"))
            self.set_title(chat.get("customTitle"), TitleRank.CHOSEN)
            workspace = first_record(path.parent.with_name("workspace.json"), JsonDocument())
            self.note_folder(_folder(workspace.get("folder")))
        elif "request" in record:
            yield from self._exchange(record["request"])
        else:
            self.pass_over(f"kind {record.get('kind')}")

    def _exchange(self, request: Record) -> Rows:
        uuid, result = f"{self.session.id}:{request['requestId']}", table(request.get("result"))
        metadata, message = table(result.get("metadata")), request.get("message")
        self.note_time(request.get("timestamp"))
        # A workspace of several folders names none, but Copilot keys its cache by the first.
        self.note_folder(self.cwd or _folder(metadata.get("cacheKey")))
        self.model = text_of(request.get("modelId")).removeprefix("copilot/") or self.model
        self.session.version = string(table(request.get("agent")).get("extensionVersion"))
        text = text_of(table(message).get("text", message))
        typed = not (request.get("confirmation") or request.get("isSystemInitiated"))
        yield self.prompt(uuid, text, text if typed else None)

        counts = request | metadata | table(result.get("usage"))
        written = total(counts, "completionTokens") or total(counts, "outputTokens")
        *earlier, last = rounds_of(request)
        for at, each in enumerate(earlier):
            yield from self._round(f"{uuid}:{at}", each)
        yield from self._round(
            f"{uuid}:reply", last, Tokens(total(counts, "promptTokens"), written)
        )
        elapsed = number(table(result.get("timings")).get("totalElapsed"))
        yield Amendment(f"{uuid}:reply", turn_duration_ms=elapsed)

    def _round(self, uuid: str, round: Round, tokens: Tokens = UNCOUNTED) -> Rows:
        calls = {f"{uuid}:call-{at}": call for at, call in enumerate(round.calls)}
        yield from self.reply(uuid, round.text, round.thinking, bool(calls), tokens)
        for id, call in calls.items():
            yield from self.call(id, call.name, call.arguments)
        for id, call in calls.items():
            if call.output is not None:
                asks = TOOLS.action(str(call.name), None).category == "ask"
                said = _answers(call.output) if asks else ""
                failed = call.output.startswith("ERROR")
                yield from self.result(
                    f"{id}:result", id, call.output, failed, call.exit_code, said
                )


class VSCode(Provider):
    source = "vscode"
    toolset = TOOLS
    homes = (*(f"{folder}/{edition}" for folder in _SETTINGS for edition in _EDITIONS), *_SERVERS)
    inside = ("User/workspaceStorage", "User/globalStorage/emptyWindowChatSessions")
    depth = 2
    layout = {r"([^/]+/chatSessions/)?[^/]+\.jsonl?": ChatSession}

    def successor(self, path: str) -> str | None:
        return f"{path}l" if path.endswith(".json") else None


def _folder(uri: object) -> str | None:
    """The path in a `file:` or `vscode-remote:` address."""
    address = urlsplit(string(uri) or "")
    path = unquote(address.path) if address.scheme in ("file", "vscode-remote") else ""
    return path[1:] if _DRIVE.match(path) else path


def _answers(output: str) -> str:
    answers = {
        name: table(each) for name, each in table(table(parsed(output)).get("answers")).items()
    }
    return answered(
        (question, [*(answer.get("selected") or ()), answer.get("freeText")])
        for question, answer in answers.items()
    )
