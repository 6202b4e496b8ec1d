"""Words, as the keyword index sees them. No I/O."""

import re

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]+|[^\W_{_CJK}]+")
_CJK_RUN = re.compile(rf"[{_CJK}]+")
_CAMEL = re.compile(r"\b[A-Za-z0-9]*[a-z0-9][A-Z][A-Za-z0-9]*")
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being but by
    can could d did do does doing for from had has have having he her here hers him his how i if in
    into is it its just ll m me my of on or our ours re s she should so some such t than that the
    their them then there these they this those to too us ve very was we were what when where
    which while who whom why will with would you your""".split()  # noqa: SIM905
)


def hidden_terms(text: str) -> str:
    """The words inside `getUserById` and inside unspaced Chinese, Japanese or Korean."""
    parts = [" ".join(_CAMEL_PART.findall(word)) for word in _CAMEL.findall(text)]
    if not text.isascii():
        parts += [" ".join(_pieces(run)) for run in _CJK_RUN.findall(text)]
        parts += _WORD.findall(_CJK_RUN.sub(" ", text)) if parts else []
    return " ".join(parts)


def query_terms(query: str) -> list[str]:
    """The distinct words of `query` that are worth looking for."""
    words = [word.lower() for word in _WORD.findall(f"{query} {hidden_terms(query)}")]
    return list(dict.fromkeys([word for word in words if word not in STOP_WORDS] or words))[:64]


def match_expression(terms: list[str]) -> str:
    """An FTS5 query for any of `terms`. They are quoted, so none is taken as syntax."""
    return " OR ".join(f'"{term}"' for term in terms)


def _pieces(run: str) -> list[str]:
    return [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
