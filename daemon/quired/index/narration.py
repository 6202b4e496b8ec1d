"""Narration: what an agent says only to announce its next step. No I/O."""

import re

from quired.index.words import sentences

NARRATION = 0.8
"""A message is narration if this share of it is."""

_STEPS = (
    "add|check|commit|confirm|create|edit|fix|inspect|look|open|push|read|rerun|run|search|test"
    "|try|update|verify|write|modify|remove|replace|rewrite"
)
_ANNOUNCEMENT = re.compile(
    rf"""\b(?: let\ me(?!\ know) | let's | i'll | i\ will | i\ (?:also\ |first\ )?need\ to
             | i'm\ (?:now\ |also\ )?[a-z]+ing
             | ^(?:now|next|first|then|also),?\ (?:{_STEPS}) | ^now\ lint(?=[.:]|\ and)
             | i\ (?:now\ )?have\ (?:all|everything|enough|a\ clear|a\ good|the\ full)
           )\b""",
    re.VERBOSE,
)
_INTERJECTION = re.compile(
    r"""(?: (?:good|great)(?:\ (?:catch|point|question))? | perfect | excellent | ok | okay
          | alright | got\ it | you're\ right
          | (?:all\ )?(?:[\d,]+\ )?(?:(?:tests|checks|lint|build)\ )?
            (?:pass|passes|succeeds|clean|green)
        )[.!]*""",
    re.VERBOSE,
)
"""Assent, or the word that the last step went well."""
_HEADING = re.compile(r"#+ [^\n]*|\*\*[^\n]*:\*\*")
_LONGEST = 600
"""A longer message sets out a plan or its reasons, whatever words it uses."""


def narration_share(text: str) -> float:
    """How much of an assistant's message announces what it is about to do."""
    if len(text) > _LONGEST:
        return 0
    if _HEADING.fullmatch(text.strip()):  # of the tool calls that follow
        return 1
    parts = sentences(text.lower().replace("’", "'"))
    announced = sum(map(_announcing, parts[:-1]))
    for last in parts[-1:]:
        # What a final colon introduces is a tool call.
        announced += _announcing(last) or len(last) * last.endswith(":")
    return announced / (sum(map(len, parts)) or 1)


def is_narration(text: str) -> bool:
    return narration_share(text) >= NARRATION


def _announcing(sentence: str) -> int:
    """How many of its characters do. "It is stale, so I'll delete it" starts with a finding."""
    if _INTERJECTION.fullmatch(sentence):
        return len(sentence)
    found = _ANNOUNCEMENT.search(sentence)
    if not found:
        return 0
    return len(sentence) - found.start() * (sentence.count(" ", 0, found.start()) > 2)
