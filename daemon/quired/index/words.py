"""Words, as the keyword index sees them. No I/O."""

import re
import unicodedata
from collections.abc import Sequence

from quired.core.text import words_in

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[^\W_{_CJK}]+")
_CJK_RUN = re.compile(rf"[{_CJK}]+")
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_LANGUAGE = re.compile(r"\b([A-Za-z])(\+\+|#)(?![A-Za-z])")
_COMPOUND = re.compile(r"[A-Za-z0-9]+(?:[-_./:]+[A-Za-z0-9]+)*")
_SENTENCE_GAP = re.compile(r"(?<=[.?!])\s|\n|(?<=[。？！])")
_HOW = re.compile(
    r"(?i)\bhow (?:to|\w+ (?:we|i|you))\b|^run\b|\b(?:we|i|you) (?:run|ran)\b"
    r"|\b(?:what|which) (?:\w+ the )?command|\bcommand (?:for|that|to)\b"
)
_RUNNING = re.compile(r"(?i)\b(?:how to|we|i|you) (?:run|ran)\b")
_MOST_TERMS = 64
_MOST_COMPOUNDS = 8

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being but by
    can could d did do does doing for from had has have having he her here hers him his how i if in
    into is it its just ll m me my of on or our ours re s she should so some such t than that the
    their them then there these they this those to too us ve very was we were what when where
    which while who whom why will with would you your""".split()  # noqa: SIM905
)


def subword_terms(text: str) -> str:
    """What the tokenizer would miss: the words in `getUserById` and in unspaced CJK, and `c++`."""
    parts = []
    if _HUMP.search(text):
        humped = filter(_HUMP.search, _ASCII_WORD.findall(text))
        parts += [" ".join(_CAMEL_PART.findall(word)) for word in humped]
    if "++" in text or "#" in text:
        parts += [f"{a}{'sharp' if b == '#' else 'plusplus'}" for a, b in _LANGUAGE.findall(text)]
    if not text.isascii():
        for word in filter(_CJK_RUN.search, words_in(text)):
            parts += [piece for run in _CJK_RUN.findall(word) for piece in _pieces(run)]
            parts += _WORD.findall(word)
    return " ".join(parts)


def query_terms(query: str) -> list[str]:
    """The distinct words of `query` that are worth looking for."""
    query = unicodedata.normalize("NFC", query)
    spaced = f"{_CJK_RUN.sub(' ', query)} {subword_terms(query)}".lower()
    # Not `\w`, which would cut Hindi or Thai words at each vowel sign.
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in spaced).split()
    return list(dict.fromkeys([w for w in words if w not in STOP_WORDS] or words))[:_MOST_TERMS]


def search_terms(query: str) -> list[str]:
    """Less the verb of "how do we run": every command is run, whether or not it has the word."""
    terms = query_terms(query)
    idle = ("run", "ran") if _RUNNING.search(query) else ()
    return [term for term in terms if term not in idle] or terms


def compounds(query: str) -> list[str]:
    """Each identifier or path in `query` as a phrase: `get user by id`, however it was joined."""
    found = (_CAMEL_PART.findall(each) if _HUMP.search(each) else _ASCII_WORD.findall(each)
             for each in _COMPOUND.findall(query))  # fmt: skip
    phrases = (" ".join(parts).lower() for parts in found if len(parts) > 1)
    return list(dict.fromkeys(phrases))[:_MOST_COMPOUNDS]


def word_tokens(
    text: str, word_ids: Sequence[int | None], offsets: Sequence[tuple[int, int]]
) -> dict[str, list[int]]:
    """Each distinct word of `text` that is worth comparing, with the model's tokens for it."""
    pieces: dict[int, list[int]] = {}
    for token, word_id in enumerate(word_ids):
        if word_id is not None:
            pieces.setdefault(word_id, []).append(token)
    found: dict[str, list[int]] = {}
    for tokens in pieces.values():
        word = text[offsets[tokens[0]][0] : offsets[tokens[-1]][1]].strip().lower()
        if word[:1].isalnum() and word not in STOP_WORDS:
            found.setdefault(word, []).extend(tokens)
    return found


def sentences(text: str) -> list[str]:
    return [stripped for each in _SENTENCE_GAP.split(text) if (stripped := each.strip())]


def asks_how(query: str) -> bool:
    """Whether a command could be the answer to `query`, as to "how do we run the tests"."""
    return bool(_HOW.search(query))


def question_share(text: str) -> float:
    """How much of `text` is questions."""
    if "?" not in text and "？" not in text:
        return 0
    questions = (each for each in sentences(text) if each.endswith(("?", "？")))
    return sum(map(len, questions)) / len(text)


def holds(text: str, literal: str) -> bool:
    """Whether `literal` is in `text`, and not just as part of a longer word."""
    at = text.find(literal)
    while at >= 0:
        end = at + len(literal)
        if not _is_inside_word(text, at) and not _is_inside_word(text, end):
            return True
        at = text.find(literal, at + 1)
    return False


def _is_inside_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and bool(_WORD.fullmatch(text, at - 1, at + 1))


def _pieces(run: str) -> list[str]:
    return [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
