"""Decoding, comparing and splitting text. No I/O."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import webencodings

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_WORD = re.compile(r"[^\W_]+")


def decode_text(data: bytes, errors: str = "strict") -> str:
    """Decode UTF-8, or what a byte-order mark names, with `\\n` line ends."""
    return unix_newlines(webencodings.decode(data, "utf-8", errors)[0])


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def well_formed(text: str) -> str:
    """`text` with each half of a surrogate pair replaced, since SQLite cannot store one."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def map_texts(change: Callable[[str], str], value: Any, depth: float = float("inf")) -> Any:
    """JSON-like data, with `change` made to each text. Beyond `depth`, raises `RecursionError`."""
    if not isinstance(value, dict | list):
        return change(value) if isinstance(value, str) else value
    if depth == 0:
        raise RecursionError
    if isinstance(value, list):
        return [map_texts(change, member, depth - 1) for member in value]
    return {change(key): map_texts(change, member, depth - 1) for key, member in value.items()}


def folded(text: str) -> str:
    """`text` without differences of case, spacing and Unicode form. Equal texts are the same."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def words_in(text: str) -> list[str]:
    """The runs of letters and digits."""
    return _WORD.findall(text)


def slug(text: str, most_bytes: int, keep: str = "") -> str:
    """The words of `text`, joined by hyphens for a file's name. `keep` are signs that may stay."""
    words = re.findall(rf"(?:[^\W_]{''.join(f'|[{sign}]' for sign in keep)})+", text)
    return "-".join(words).encode()[:most_bytes].decode(errors="ignore")
