"""A settings file that can be changed in one place and stay as it was everywhere else."""

from abc import ABC, abstractmethod
from typing import Any

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""

_BYTE_ORDER_MARK = "\ufeff"


class Document(ABC):
    """Raises ValueError for a text that does not parse, or whose shape rules a change out."""

    def __init__(self, text: str) -> None:
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._text = text.removeprefix(_BYTE_ORDER_MARK)
        self._data = self._parse(self._text)

    @property
    def text(self) -> str:
        return self._mark + self._text

    @property
    def is_blank(self) -> bool:
        """Whether it holds nothing, not even a comment."""
        return self._text.strip() in ("", "{}")

    def get(self, *place: str | int) -> Any:
        """The value at `place`, or None."""
        value: Any = self._data
        for depth, step in enumerate(place):
            if value is None:
                break
            if isinstance(step, int) and isinstance(value, list):
                value = value[step] if step < len(value) else None
            elif isinstance(step, str) and isinstance(value, dict):
                value = value.get(step)
            else:
                raise _misshapen(place[:depth])
        return value

    def items(self, *place: str | int) -> list[Any]:
        """The list at `place`, which is empty if there is none."""
        self.get(*place, 0)
        return self.get(*place) or []

    def put(self, place: Place, value: object) -> None:
        """Set a value, making whatever leads to it. One position past a list's end appends."""
        if self.get(*place) == value:
            return
        while len(place) > 1 and self.get(*place[:-1]) is None:
            value = [value] if isinstance(place[-1], int) else {place[-1]: value}
            place = place[:-1]
        self._become(self._with(place, value), place, value)

    def delete(self, place: Place) -> None:
        """Take a value out, and with it whatever held nothing else."""
        if self.get(*place) is None:
            return
        while len(place) > 1 and len(self.get(*place[:-1])) == 1:
            place = place[:-1]
        self._become(self._without(place), place, None)

    def _become(self, text: str, place: Place, value: object) -> None:
        if not self._is_exactly(text, place, value):
            raise ValueError(f"`{_dotted(place)}` is written in a way that Quire cannot edit")
        self._text, self._data = text, self._parse(text)

    def _is_exactly(self, text: str, place: Place, value: object) -> bool:
        """Whether `text` means what ours does, but for `value` (None: nothing) at `place`."""
        expected = self._parse(self._text)
        change(expected, place, value)
        try:
            return self._parse(text) == expected
        except ValueError:
            return False

    @abstractmethod
    def _parse(self, text: str) -> dict[str, Any]: ...

    @abstractmethod
    def _with(self, place: Place, value: object) -> str: ...

    @abstractmethod
    def _without(self, place: Place) -> str: ...


def change(tree: Any, place: Place, value: object) -> None:
    """Set the value at `place`, or delete it for None."""
    *above, last = place
    for step in above:
        tree = tree[step]
    if value is None:
        del tree[last]
    elif last == len(tree):
        tree.append(value)
    else:
        tree[last] = value


def _misshapen(place: Place) -> ValueError:
    return ValueError(f"`{_dotted(place)}` does not have the shape that its host documents")


def _dotted(place: Place) -> str:
    return ".".join(map(str, place))
