"""The paths, commands and imports that an instruction file mentions. No I/O."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from quired.core.instructions import bare_words, imported_names
from quired.core.programs import unwrapped
from quired.core.shell import Command, parse

_MARKDOWN = MarkdownIt().enable("table")
_SHELLS = ("sh", "bash", "zsh", "fish", "shell", "console", "shell-session")
_LONGEST_LINE = 2000
_PATH = re.compile(r"[\w.][\w.@+/\[\]()-]{1,200}")
_POSITION = re.compile(r"(?:::[\w:]{1,200}+|:\d[\d:-]{0,200}+|#[\w-]{0,200}+)$")
_PLACEHOLDER = re.compile(
    r"\.\.\.|path/to|(?<![a-z])(?:foo|bar|baz|xxx+|nnn+|yyyy|xyz|example|your|my|some|name)(?![a-z])",
    re.IGNORECASE,
)
_SPEAKS_OF_THE_PAST = re.compile(
    r"\b(?:removed|deleted|no longer|formerly|previously|used to be|renamed|moved|replaced"
    r"|there is no|(?:never|not|don.t) (?:re)?(?:create|add|commit|use|run|exist))\b",
    re.IGNORECASE,
)
_IS_HYPOTHETICAL = re.compile(
    r"\be\.g\.|\b(?:examples?|such as|like|creat\w+|generat\w+|outputs?|writ(?:es|ten)|saved?"
    r"|produc\w+|will|would|if|optional\w*|new|copy|planned|todo)\b",
    re.IGNORECASE,
)


class Mention(NamedTuple):
    kind: Literal["path", "import"]
    line: int
    path: str
    is_firm: bool
    """Whether the text plainly takes it to exist. Otherwise only git's word that it did counts."""


class Invoked(NamedTuple):
    line: int
    command: Command
    is_firm: bool


def mentions(text: str) -> Iterator[Mention | Invoked]:
    line = 1
    for block in _MARKDOWN.parse(text):
        line = block.map[0] + 1 if block.map else line
        if block.type == "inline":
            yield from _in_prose(block.children or [], line)
        elif block.type == "fence" and (language := block.info.strip().lower()) in ("", *_SHELLS):
            for number, script in enumerate(block.content.split("\n"), line + 1):
                yield from _in_script(script, number, is_firm=bool(language))


def _in_prose(tokens: list[Token], first_line: int) -> Iterator[Mention | Invoked]:
    lines: list[list[Token]] = [[]]
    for token in tokens:
        if token.type.endswith("break"):
            lines.append([])
        else:
            lines[-1].append(token)
    for line, own in enumerate(lines, first_line):
        prose = " ".join(each.content for each in own if each.type == "text")
        words = bare_words(prose)
        for path in filter(None, map(_as_path, imported_names(prose))):
            yield Mention("import", line, path, not _PLACEHOLDER.search(path))
        said = " ".join(word for word in prose.split() if "/" not in word)
        if _SPEAKS_OF_THE_PAST.search(said):
            continue
        is_firm = not _IS_HYPOTHETICAL.search(said)
        yield from _paths((word for word in words if "/" in word and "." in word), line, False)
        for token in own:
            if token.type == "code_inline" and " " in token.content.strip():
                yield from _in_script(token.content, line, is_firm)
            elif token.type == "code_inline":
                yield from _paths([token.content.strip()], line, is_firm)
            elif token.type == "link_open":
                target = unquote(str(token.attrs["href"])).partition("#")[0]
                is_relative = ":" not in target and target[:1] != "/"
                yield from _paths([f"./{target}"] if is_relative else [], line, True)


def _in_script(script: str, line: int, is_firm: bool) -> Iterator[Mention | Invoked]:
    """An argument may be a file that the command makes, so only the script that it runs is firm."""
    if re.search(r"<[\w -]{1,40}>", script):
        is_firm = False
    for command in map(unwrapped, parse(script.strip().removeprefix("$ ")[:_LONGEST_LINE])):
        is_plain = not any(map(_PLACEHOLDER.search, command.words))
        yield Invoked(line, command, is_firm and is_plain)
        if command.program in ("rm", "mkdir", "touch", "git"):
            continue
        runs = 2 if re.fullmatch(r"python3?|(?:ba|z)?sh|node|bun|tsx|ruby", command.program) else 1
        for at, word in enumerate(command.words):
            yield from _paths([word] if "/" in word else [], line, is_firm and at < runs)


def _paths(words: Iterable[str], line: int, is_firm: bool) -> Iterator[Mention]:
    for path in filter(None, map(_as_path, words)):
        yield Mention("path", line, path, is_firm and not _PLACEHOLDER.search(path))


def _as_path(word: str) -> str | None:
    path = _POSITION.sub("", word) if len(word) <= _LONGEST_LINE // 10 else ""
    return path if _PATH.fullmatch(path) and ("/" in path or "." in path) else None
