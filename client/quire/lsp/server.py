"""The server: it turns an editor's requests into calls to the daemon."""

import asyncio
import io
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

import webencodings
from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path, uri_scheme

from quire.client import Quire
from quire.lsp import display
from quire_protocol import VERSION
from quire_protocol.errors import QuireError
from quire_protocol.method import A, Method, P, R
from quire_protocol.methods import receipts, records
from quire_protocol.methods.receipts import SAFE_STATES, Citation
from quire_protocol.methods.why import WHY, Origin
from quire_protocol.text import short_id

_TYPING_PAUSE = 0.25
_TIMEOUT = 30
_NO_PROJECT = ("not_initialized", "path_denied")


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("quire", VERSION, types.TextDocumentSyncKind.Full)
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._fault: str | None = None

    async def call(
        self, uri: str, method: Method[A, P, R], /, *args: A.args, **fields: A.kwargs
    ) -> R:
        """Call in the project that the document is in: one editor may have several open."""

        def work() -> R:
            with Quire(_path(uri).parent, caller="human", timeout=_TIMEOUT) as quire:
                return quire.call(method, method.params(*args, **fields))

        return await asyncio.to_thread(work)

    def text(self, uri: str) -> str | None:
        """What the editor holds, or None if the document is not open."""
        is_open = self.workspace.get_text_document(uri).version is not None
        return self.workspace.get_text_document(uri).source if is_open else None

    def lines(self, uri: str) -> list[str]:
        return _split((self.text(uri) or "").removeprefix("\ufeff"))

    async def citations(self, uri: str) -> list[Citation]:
        """The records that cite the document as it is now. Its diagnostics follow from them."""
        text = self.text(uri)
        try:
            unsaved = None if self.is_saved(uri) else text
            citing = await self.call(uri, receipts.CITING, file=str(_path(uri)), text=unsaved)
            found = citing.records
            self._fault = None
        except QuireError as error:
            if error.code not in _NO_PROJECT and error.message != self._fault:
                self._fault = error.message  # once, and not on every key
                self.tell(error.message, types.MessageType.Warning)
            found = []
        if text is not None and self.text(uri) == text:
            unsafe = [each for each in found if each.check.state not in SAFE_STATES]
            self.publish(uri, [display.diagnostic(each, self._range(uri, each)) for each in unsafe])
        return found

    async def origins(self, uri: str, line: int) -> list[Origin]:
        """Of a line, from 0. Whatever keeps them from being known, `citations` has told."""
        if not "".join(self.lines(uri)[line : line + 1]).strip():
            return []
        with suppress(QuireError):
            file, unsaved = str(_path(uri)), None if self.is_saved(uri) else self.text(uri)
            why = await self.call(uri, WHY, file=file, line=line + 1, text=unsaved, limit=1)
            return why.origins if why.subject == "lines" else []
        return []

    def is_saved(self, uri: str) -> bool:
        if self.text(uri) is None:
            return True
        path, held = _path(uri), self.lines(uri)
        if not (path.is_file() and os.access(path, os.R_OK)):
            return False
        saved = _split(webencodings.decode(path.read_bytes(), "utf-8")[0])
        return len(saved) == len(held) and all(map(_is_same_line, saved, held))

    def publish(self, uri: str, diagnostics: list[types.Diagnostic]) -> None:
        if self._published.get(uri) != diagnostics:
            self._published[uri] = diagnostics
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics))

    async def refresh(self) -> None:
        """A record has changed, and may cite any of the open documents."""
        for document in list(self.workspace.text_documents.values()):
            await self.citations(document.uri)
        workspace = self.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)

    def show(self, path: str) -> None:
        window = self.client_capabilities.window
        if window and window.show_document and window.show_document.support:
            self.window_show_document(
                types.ShowDocumentParams(Path(path).as_uri(), take_focus=True)
            )
        else:
            self.tell(f"The record is in {path}")

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"Quire: {message}"))

    def _range(self, uri: str, citation: Citation) -> types.Range:
        lines = self.lines(uri) or [""]
        first, last = display.span(citation, lines)
        width = self.workspace.position_codec.client_num_units(lines[last])
        return types.Range(types.Position(first, 0), types.Position(last, width))


server = Server()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
async def opened(params: types.DidOpenTextDocumentParams) -> None:
    await server.citations(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
async def changed(params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    await asyncio.sleep(_TYPING_PAUSE)
    if server.workspace.get_text_document(uri).version == params.text_document.version:
        await server.citations(uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
async def saved(params: types.DidSaveTextDocumentParams) -> None:
    await server.refresh()  # it may be a record's file, or one that a record watches


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    server.publish(params.text_document.uri, [])


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def hover(params: types.HoverParams) -> types.Hover | None:
    uri, line = params.text_document.uri, params.position.line
    citations = await server.citations(uri)
    touching = display.touching(citations, server.lines(uri), line, line)
    return display.hover(await server.origins(uri, line), touching, server.client_capabilities)


@server.feature(types.TEXT_DOCUMENT_CODE_LENS)
async def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
    uri = params.text_document.uri
    citations, lines = await server.citations(uri), server.lines(uri)
    return [display.lens(uri, each, lines) for each in citations]


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
async def code_actions(params: types.CodeActionParams) -> list[types.Command]:
    uri = params.text_document.uri
    if params.context.only or uri_scheme(uri) != "file":  # ours are of no particular kind
        return []
    citations = await server.citations(uri)
    here = display.touching(citations, server.lines(uri), *display.selected_lines(params.range))
    return display.actions(uri, here, params.range)


def command(name: str) -> Callable[[Callable[A, Awaitable[None]]], Any]:
    """Register a command. Editors tend to hide a failed request, so a refusal is a message."""

    def register(run: Callable[A, Awaitable[None]]) -> Any:
        @wraps(run)
        async def reporting(*arguments: A.args, **named: A.kwargs) -> None:
            try:
                await run(*arguments, **named)
            except QuireError as error:
                server.tell(error.message, types.MessageType.Error)

        return server.command(name)(reporting)

    return register


@command(display.OPEN)
async def open_record(uri: str, id: str) -> None:
    server.show((await server.call(uri, records.GET, id=id)).record.path)


@command(display.RECHECK)
async def recheck(uri: str, id: str) -> None:
    _require_saved(uri)
    record = await server.call(uri, receipts.RECHECK, id=id)
    server.tell(f"“{record.title}” is {record.receipt_state} again.")
    await server.refresh()


@command(display.REMEMBER)
async def remember(uri: str, first: int, last: int, *words: str) -> None:
    """`words` are a title and a body, from an editor that has asked for them."""
    _require_saved(uri)
    lines, path = server.lines(uri), _path(uri)
    cited = (first, min(last, len(lines)) or last)
    draft = display.first_draft(path.name, cited, lines[first - 1 : last])
    title, body = (*words, *draft[len(words) :])[:2]
    source = records.Source(file=str(path), lines=cited)
    record = await server.call(uri, records.ADD, title=title, body=body, sources=[source])
    server.tell(f"Remembered “{record.title}” as {short_id(record.id)}.")
    if not words:
        server.show(record.path)
    await server.refresh()


def _require_saved(uri: str) -> None:
    if not server.is_saved(uri):
        raise QuireError("invalid_state", "Save the file first: a receipt is for what is on disk.")


def _path(uri: str) -> Path:
    path = to_fs_path(uri)
    if not (path and os.path.isabs(path)):
        raise QuireError("path_denied", "Only a file can be cited.")
    return Path(path)


def _split(text: str) -> list[str]:
    """Lines as the protocol counts them. `str.splitlines` would also break at a form feed."""
    return [line.rstrip("\r\n") for line in io.StringIO(text, newline="")]


def _is_same_line(saved: str, held: str) -> bool:
    """An editor may use any encoding, so in a line that is not UTF-8 only ASCII counts."""
    if "\ufffd" in saved:
        return saved.encode("ascii", "ignore") == held.encode("ascii", "ignore")
    return saved == held
