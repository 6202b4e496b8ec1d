"""How a method is declared. Dispatch, validation and every schema derive from the declaration."""

import importlib
import pkgutil
from dataclasses import dataclass
from functools import cache
from typing import Generic, Literal, TypeVar

from msgspec import Struct

import quire_protocol.methods

ViewName = Literal["project", "local", "global"]
Caller = Literal["agent", "human"]


class Params(Struct, kw_only=True, forbid_unknown_fields=True):
    """What every request may say: where it comes from, what it looks at, and who asks."""

    cwd: str | None = None
    view: ViewName | None = None
    caller: Caller = "agent"


P = TypeVar("P", bound=Params)
R = TypeVar("R")


@dataclass(frozen=True)
class Method(Generic[P, R]):
    name: str
    params: type[P]
    result: type[R]
    summary: str
    agents: bool = False
    """Whether an agent may call it."""
    writes: bool = False
    """Whether it changes anything. A write is refused in read-only mode."""
    redacts: bool = False
    """Whether the handler deals with secrets itself. Any other write that holds one is refused."""


@cache
def registry() -> dict[str, Method[Params, object]]:
    """Every method declared in `quire_protocol.methods`, by name."""
    package = quire_protocol.methods
    modules = [
        importlib.import_module(found.name)
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    ]
    methods = {
        value.name: value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, Method)
    }
    return dict(sorted(methods.items()))
