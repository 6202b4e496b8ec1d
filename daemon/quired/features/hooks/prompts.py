"""What a prompt calls for, and which old messages would tell it anything. No I/O.

Most prompts steer work that is under way, and the messages most like them are the same words from
another day. So likeness is never enough:

| The prompt | An old message must |
|---|---|
| asks something new | be relevant |
| quotes an error | have followed that error, or quote it too |
| is anything else | share a name that is new to the conversation, or most of a long subject |

Assent and chores have too few words for any of these. Docs and commits only answer questions.
"""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain

from quire_protocol.methods.recall import Hit
from quired.core.shell import parse
from quired.core.text import words_in
from quired.features.mistakes.hazards import hazard_of
from quired.index.narration import is_narration
from quired.index.pastes import Paste, lasting_phrases, read_paste, telling_words
from quired.index.query import read_query
from quired.index.words import STOP_WORDS, holds, question_share, sentences, subword_terms

_QUESTION_WORDS = 60
_FULL_QUESTION_TERMS = 4
_LONG_SUBJECT_TERMS = 6
_LEAST_NEW_TERMS = 3
_SHOWN_CHARACTERS = 600
"""About what the agent will see of a passage, and so what it is judged by."""

_INTERROGATIVE = re.compile(r"(?:\w+\W+)?(?:why|how|what|where|which|who)\b", re.IGNORECASE)
# A request in the form of a question.
_REQUEST = re.compile(
    r"\b(?:(?:can|could|would|will|did|have) you|(?:can|shall) we)\b", re.IGNORECASE
)
_ADDRESS = re.compile(r"\bhttps?://\S+|(?<![\w./-])/[\w./-]*/")
"""The folders of an absolute path, too."""
_NAME = re.compile(r"[\w./-]++")
_CODE_LIKE = re.compile(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]|^--[a-z]")
_BRAND = re.compile(r"(?:[A-Z][a-z]+){2}")
"""In a sentence, a word such as GitHub is seldom a name from the code."""
_RULE = re.compile(
    r"\b(?:must|should|never|always|don.t|do not|prefer|decided|because)\b", re.IGNORECASE
)
_CLAIM = re.compile(
    r"^\W*(?:done|fixed|all (?:good|done|set)|committed|pushed|merged|opened|rebased)\b"
    r"|\b(?:tests?|lint\w*|checks?|build|suite|hooks|everything|all|ci|typecheck|tree)\b"
    r".{0,40}\b(?:pass(?:e[sd]|ing)?|green|clean|succeed(?:s|ed))\b"
    r"|\b(?:i|i've|been|both|and|is|are|pr) (?:committed|pushed|merged|opened|created)\b"
    r"|\bsuccessfully\b",
    re.IGNORECASE,
)
_GIVES_A_REASON = re.compile(r"\b(?:because|since|if|when|unless|only|must|but)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Prompt:
    text: str
    said_before: str = ""
    """The latest part of its conversation."""
    project: str = ""
    """Its name, which says nothing of a subject."""

    @cached_property
    def _subject(self) -> str:
        """Of a short one, what search takes it to be about: it may start with "do you remember"."""
        is_short = len(self.text.split()) <= _QUESTION_WORDS
        return read_query(self.text, date.today()).subject if is_short else self.text

    @cached_property
    def terms(self) -> set[str]:
        return _terms(_ADDRESS.sub(" ", self._subject)) - _terms(self.project)

    @cached_property
    def _all_terms(self) -> set[str]:
        return _terms(self.text)

    @cached_property
    def names(self) -> set[str]:
        """Its identifiers and options that the conversation has not come to yet."""
        words = (each.strip("./") for each in _NAME.findall(_ADDRESS.sub(" ", self.text)))
        parts = {word.rpartition("/")[2].partition(".")[0] for word in words}
        known = self.said_before.lower()
        names = {each for each in parts if _CODE_LIKE.search(each) and each.lower() not in known}
        return (
            names
            if len(self.text.split()) <= 3
            else {it for it in names if not _BRAND.fullmatch(it)}
        )

    @cached_property
    def paste(self) -> Paste:
        return read_paste(self.text)

    @cached_property
    def novelty(self) -> float:
        """The share of its terms that are new to the conversation."""
        known = set(words_in(self.said_before.lower()))
        return len(self.terms - known) / (len(self.terms) or 1)

    @cached_property
    def is_question(self) -> bool:
        if len(self.text.split()) > _QUESTION_WORDS or _REQUEST.search(self._subject):
            return False
        text = self.text.strip()
        if _INTERROGATIVE.match(text) or _INTERROGATIVE.match(self._subject):
            return True
        # A question of yes or no is mostly about what has just been said.
        return question_share(text) >= 0.5 and self.novelty == 1

    @property
    def has_subject(self) -> bool:
        """Whether it is worth a search."""
        return bool(self.names) or len(self.terms) >= (1 if self.is_question else 2)

    @property
    def is_full_question(self) -> bool:
        """Whether it stands by itself. A fair answer to it is then worth its place."""
        return self.is_question and len(self.terms) >= _FULL_QUESTION_TERMS and self.novelty == 1

    @property
    def most_messages(self) -> int:
        return 3 if self.is_question or self.paste.errors or len(self.text.split()) == 1 else 1

    def wants_kept(self, hit: Hit, passage: str) -> bool:
        """For a record or an entity. Somebody chose to keep it, so it needs to show less."""
        if self.is_question or self.names or len(self.terms) > 2:
            return True
        return self.terms <= _terms(f"{hit.title} {passage}")

    def wants_message(self, hit: Hit, passage: str) -> bool:
        """`passage` is the `substance` of a message, a command or a document."""
        held = _terms(passage[:_SHOWN_CHARACTERS])
        shared, added = self.terms & held, held - self._all_terms
        if len(added) < max(_LEAST_NEW_TERMS, len(held) * 0.4):
            return False  # the prompt has said it, and may have been copied from it
        named = any(holds(passage, name) for name in self.names)
        is_open = self.novelty > 0.6 or (shared == self.terms and len(shared) > 2)
        asks = self.is_question and len(self.terms) > 1 and is_open
        if command := hit.command:
            return asks and command.outcome == "succeeded" and not hazard_of(parse(command.line))
        if hit.layer == "repository":  # the agent can read it, so it must be much to the point
            return asks and len(shared) >= max(2, len(self.terms) / 2)
        if hit.kind == "user" and (_REQUEST.search(passage) or not (asks or _RULE.search(passage))):
            return False  # another day's request
        if self._explains_error(hit, held):
            return True
        if asks:
            # The user's own words are seldom the answer, unless they name its subject.
            is_apt = hit.kind != "user" or len(shared) >= len(self.terms) / 2
            return is_apt and (named or not self.names)
        if len(self.text.split()) == 1:
            return named or "boost:exact_string" in hit.match_reasons
        half = len(self.terms) / 2
        if named:
            return len(shared) >= min(half, 2 * _LONG_SUBJECT_TERMS)
        return len(shared) >= max(_LONG_SUBJECT_TERMS, half) and self.novelty > 0.2

    def _explains_error(self, hit: Hit, held: set[str]) -> bool:
        """Whether it came after an error that the prompt quotes, and speaks of it."""
        if {"boost:after_error", "boost:phrase"}.isdisjoint(hit.match_reasons):
            return False
        if not self.paste.is_certain:
            return "boost:after_error" in hit.match_reasons and not self.is_question
        if self.text.strip().count("\n") < 3:
            return True
        # In a long paste, the error may be an aside, and a word or two in common prove nothing.
        errors = ({*chain.from_iterable(lasting_phrases(each))} for each in self.paste.errors)
        return any(telling_words(" ".join(held & each)) >= _LONG_SUBJECT_TERMS for each in errors)


def substance(passage: str) -> str:
    """What an agent said, less its claims of success and what it was about to do.

    Both were true of another task. Nothing is left of a passage that is mostly such.
    """
    parts = sentences(passage)
    kept = [
        each
        for each in parts
        if not is_narration(each.removesuffix(":"))
        and not (_CLAIM.search(each) and not _GIVES_A_REASON.search(each))
    ]
    return " ".join(kept) if 3 * sum(map(len, kept)) >= sum(map(len, parts)) else ""


def _terms(text: str) -> set[str]:
    words = set(words_in(f"{text} {subword_terms(text)}".lower()))
    return {word for word in words - STOP_WORDS if not word.isdigit()}
