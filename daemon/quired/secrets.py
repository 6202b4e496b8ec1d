"""The one detector of credentials. It guards every write and redacts every transcript.

It knows shapes, and has no entropy test, so hashes and UUIDs pass.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from quire_protocol.errors import QuireError


class Rule(NamedTuple):
    name: str
    clues: tuple[str, ...]
    """A text can match only if it holds one of these. Looking for them is far quicker."""
    pattern: re.Pattern[str]
    """Its first group is the secret."""


def _token(name: str, shortest: int, *prefixes: str) -> Rule:
    # After a JSON escape such as `\n`, a token seems to continue a word.
    start = r"(?:(?<![\w-])|(?<=\\[nrt]))"
    pattern = rf"{start}((?={'|'.join(prefixes)})[\w-]{{{shortest},}})"
    return Rule(name, prefixes, re.compile(pattern, re.ASCII))


_RULES = (
    Rule(
        "private key",
        ("PRIVATE KEY",),
        re.compile(
            r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----"
            r"(?:.{0,20000}?-----END [A-Z0-9 ]+-----|[\w+/=\s\\]*))",
            re.DOTALL,
        ),
    ),
    Rule(
        "authorization header",
        ("uthorization", "UTHORIZATION"),
        re.compile(
            r"authorization(?:\\?[\"'])?:[ \t]*(?:\\?[\"'])?"
            r"(?:(?:bearer|basic|token)[ \t]+|(?=[\w.~+/=-]*\d))([\w.~+/=-]{8,})",
            re.IGNORECASE,
        ),
    ),
    Rule("bearer token", ("earer=",), re.compile(r"\b[Bb]earer=([\w.~+/=-]{8,})")),
    Rule("password in a URL", ("@",), re.compile(r"://[^\s/:@\"']*:([^\s/@\"']{8,256})@")),
    Rule("AWS key", ("AKIA",), re.compile(r"(AKIA[A-Z0-9]{16})(?![A-Za-z0-9])")),
    _token("GitHub token", 20, "ghp_", "gho_", "ghu_", "ghs_", "github_pat_"),
    _token("GitLab token", 20, "glpat-"),
    _token("Stripe key", 20, "sk_live_", "rk_live_"),
    _token("API key", 24, "sk-"),
    _token("Slack token", 24, "xoxb-", "xoxp-", "xoxa-"),
    _token("Google key", 30, "AIza"),
)

_PLACEHOLDER = re.compile(
    r"^(?:<|\$|\{|%)|(?:^|[_-])[x*]{8,}$|^(?:password|changeme)$"
    r"|example|placeholder|redacted|your[_-]?(?:api[_-]?)?(?:token|key|secret|password)",
    re.IGNORECASE,
)


def _matches(rule: Rule, text: str) -> Iterator[re.Match[str]]:
    if any(map(text.__contains__, rule.clues)):
        yield from (
            each for each in rule.pattern.finditer(text) if not _PLACEHOLDER.search(each[1])
        )


def redact(text: str) -> str:
    """`text`, with a label in the place of each secret."""
    for rule in _RULES:
        for match in reversed(list(_matches(rule, text))):
            text = f"{text[: match.start(1)]}[redacted {rule.name}]{text[match.end(1) :]}"
    return text


def guard(value: object, field: str = "the request") -> None:
    """Refuse `value`, a text or JSON-like data, if it holds a secret. Never echoes the secret."""
    if isinstance(value, str):
        for rule in _RULES:
            if next(_matches(rule, value), None):
                raise QuireError(
                    "secret_detected",
                    f"Nothing was stored: {field} holds what looks like a secret ({rule.name})."
                    " Remove it, or write a placeholder such as <token>.",
                )
    elif isinstance(value, dict):
        for key, member in value.items():
            guard(key, field)
            guard(member, f"`{key}`")
    elif isinstance(value, list | tuple):
        for member in value:
            guard(member, field)
