"""Markdown with an optional YAML header, as people keep it. No I/O."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from quired.core.text import map_texts

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_HEADER = re.compile(
    r"\s*?---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE
)
_TOML_HEADER = re.compile(r"\s*?\+\+\+[ \t]*\n.*?^\+\+\+[ \t]*$", re.DOTALL | re.MULTILINE)
_PAIR = re.compile(r"[ \t]*([\w-]+):(?:[ \t]+|$)(.*)")
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_FENCE = re.compile(r"[ \t]*(`{3,}+(?!.*`)|~{3,})")
_LONGEST_HEADER = 20_000
# YAML would take the rest of the line for a comment in `Broken by PR #41` and `tags: #shop`.
_HASH_IN_TEXT = re.compile(r"(?<=[ \t\[])#(?=\S)")
_PROSE_KEYS = ("title", "name", "description", "summary")
_HASH = "\uf8fe"
"""A private-use character, which stands for such a `#` while YAML is read."""

# In a table, the bar before a link's label has a backslash. `[[ -f x ]]` is the shell's.
_WIKI_LINK = re.compile(r"""\[\[(?! [-!$"])([^\[\]\n|#\\]+)(?:(?:\\?\||#)[^\[\]\n]*)?\]\]""")


class Note(NamedTuple):
    header: dict[str, Any]
    """Every scalar in it is text, whatever YAML would have taken it for."""
    body: str

    def text(self, key: str) -> str:
        value = self.header.get(key)
        return value.strip() if isinstance(value, str) and value not in ("null", "~") else ""

    def words(self, key: str) -> list[str]:
        """A list, or one text with commas."""
        value = self.header.get(key)
        parts = value if isinstance(value, list) else self.text(key).strip("[]").split(",")
        return [word for part in parts if isinstance(part, str) and (word := part.strip(" #"))]

    def heading(self, deepest: int = 6) -> str:
        """The first one outside code."""
        for line in _outside_fences(self.body):
            if (found := _HEADING.match(line)) and len(found[1]) <= deepest:
                return found[2].strip()
        return ""


def parse_note(text: str) -> Note:
    found = _HEADER.match(text)
    header = _mapping(found[1]) if found and len(found[1]) < _LONGEST_HEADER else None
    if found is None or header is None:
        return Note({}, text.rstrip().lstrip("\n"))
    return Note(header, text[found.end() :].rstrip().lstrip("\n"))


def without_front_matter(text: str) -> Note:
    """As `parse_note`, but a TOML header goes too, unread."""
    found = _TOML_HEADER.match(text)
    return Note({}, text[found.end() :].strip("\n")) if found else parse_note(text)


def text_runs(body: str) -> Iterator[tuple[str, bool]]:
    """Each run of text outside code blocks, and whether it is a list item outside a quotation."""
    depth = {"list_item": 0, "blockquote": 0}
    for token in _parsers()[0].parse(body):
        if (block := token.type.rpartition("_")[0]) in depth:
            depth[block] += token.nesting
        elif token.type == "inline":
            yield token.content, bool(depth["list_item"] and not depth["blockquote"])


def without_code(run: str) -> str:
    """A run of text, with a line break for each span of code."""
    if "`" not in run:
        return run
    parts = _parsers()[1].parseInline(run)[0].children or []
    return "".join("\n" if part.type == "code_inline" else part.content for part in parts)


def wiki_links(run: str) -> list[str]:
    """The targets of the `[[links]]` in a run of text."""
    return [target for link in _WIKI_LINK.findall(without_code(run)) if (target := link.strip())]


@cache
def _parsers() -> tuple["MarkdownIt", "MarkdownIt"]:
    """Of blocks alone, and of spans of code alone."""
    from markdown_it import MarkdownIt

    return MarkdownIt().disable("inline"), MarkdownIt("zero").enable("backticks")


def _outside_fences(body: str) -> Iterator[str]:
    opening = ""
    for line in body.split("\n"):
        fence = found[1] if (found := _FENCE.match(line)) else ""
        if opening:
            opening = "" if fence.startswith(opening) and line.strip() == fence else opening
        elif not (opening := fence):
            yield line


def _mapping(text: str) -> dict[str, Any] | None:
    import yaml

    text = text.replace("\xa0", " ")  # pasted in, a no-break space would hide a key
    masked = "\n".join(map(_masked, text.split("\n")))
    try:
        # Aliases can make a small header unfold without bound.
        aliased = any(isinstance(token, yaml.AliasToken) for token in yaml.scan(masked))
        loaded = None if aliased else map_texts(_unmasked, yaml.load(masked, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        loaded = None
    return loaded if isinstance(loaded, dict) else _pairs(text)


def _masked(line: str) -> str:
    if line.lstrip().startswith("#"):
        return line
    pair = _PAIR.match(line)
    if pair and pair[2].startswith(("'", '"', "|", ">")):
        return line
    is_prose = pair and pair[1] in _PROSE_KEYS
    return line.replace("#", _HASH) if is_prose else _HASH_IN_TEXT.sub(_HASH, line)


def _unmasked(text: str) -> str:
    return text.replace(_HASH, "#")


def _pairs(text: str) -> dict[str, Any] | None:
    """Models often write `description: Use this: always`, which is not YAML."""
    values: dict[str, list[str]] = {}
    lines: list[str] | None = None
    for line in filter(str.strip, text.split("\n")):
        if pair := _PAIR.match(line):
            lines = values[pair[1]] = [pair[2].strip()]
        elif lines is not None:
            lines.append(line.strip())
        elif not line.startswith("#"):
            return None  # prose between two rules
    return {key: _joined(*each) for key, each in values.items()}


def _joined(first: str, *more: str) -> str | list[str]:
    if not first and more and all(line.startswith("- ") for line in more):
        return [line[2:].strip("\"'") for line in more]
    return " ".join([first, *more]).lstrip("|>").strip().strip("\"'")
