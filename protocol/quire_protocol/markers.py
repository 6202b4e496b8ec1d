"""The tag around text that Quire hands to an agent.

Such text comes back in the agent's transcript, where it must not count as new evidence. Hooks load
this module, so it imports nothing.
"""

OPENING = "<quire-memory>"
CLOSING = "</quire-memory>"


def wrap(text: str) -> str:
    """`text` between the tags. A closing tag inside it is defused, so that it cannot break out."""
    return f"{OPENING}\n{text.replace(CLOSING, '&lt;' + CLOSING[1:])}\n{CLOSING}"


def unwrapped(text: str) -> str:
    """`text` without the wrapped parts. One that was cut short runs to the end."""
    first, *rest = text.split(OPENING)
    return first + "".join(part.partition(CLOSING)[2] for part in rest)
