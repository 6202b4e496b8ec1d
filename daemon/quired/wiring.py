"""How the subjects plug into the daemon.

A subject is a folder. It registers handlers and checks with the decorators here, and workers,
layers and settings by subclassing. Whatever is registered names what it needs in its signature,
as a pytest test names fixtures, and `Services` builds one of each:

    @handles(records.ARCHIVE)
    def archive(params: IdParams, view: View, writer: Writer) -> Record: ...
"""

import importlib
import pkgutil
import threading
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar, cast, get_type_hints

import quired
from quire_protocol.method import Method, P, R
from quire_protocol.methods.store import Finding

T = TypeVar("T")

HANDLERS: dict[str, Callable[..., object]] = {}
CHECKS: list[Callable[..., Iterable[Finding]]] = []


def handles(method: Method[P, R]) -> Callable[[Callable[..., R]], Callable[..., R]]:
    """Register the handler of `method`. It may also ask for the params and for the `View`."""

    def register(handler: Callable[..., R]) -> Callable[..., R]:
        HANDLERS[method.name] = handler
        return handler

    return register


def diagnoses(check: Callable[..., Iterable[Finding]]) -> Callable[..., Iterable[Finding]]:
    """Register a check of `quire doctor`. It may also ask for `DoctorParams` and the `View`."""
    CHECKS.append(check)
    return check


def load_subjects() -> None:
    """Import every module of the daemon, so that each registers what it offers."""
    for module in pkgutil.walk_packages(quired.__path__, "quired."):
        # These are the entry point and trio's side, which the sandbox fallback does without.
        if not module.name.startswith(("quired.__main__", "quired.server.loop.")):
            importlib.import_module(module.name)


class Services:
    """One instance of each class, built when it is first asked for."""

    def __init__(self, *given: object) -> None:
        self._instances: dict[type, object] = {type(each): each for each in (self, *given)}
        self._lock = threading.RLock()

    def get(self, kind: type[T]) -> T:
        if kind not in self._instances:
            with self._lock:
                if kind not in self._instances:
                    self._instances[kind] = kind(**self._arguments(kind.__init__, ()))
        return cast(T, self._instances[kind])

    def every(self, base: Callable[..., T]) -> list[T]:
        """The instance of each direct subclass of `base`."""
        return [self.get(kind) for kind in cast(type[T], base).__subclasses__()]

    def call(self, function: Callable[..., T], *given: object) -> T:
        """Call `function` with those of `given` that it asks for, and services for the rest."""
        return function(**self._arguments(function, given))

    def _arguments(self, function: Callable[..., Any], given: tuple[object, ...]) -> dict[str, Any]:
        arguments = {}
        for name, kind in needs(function).items():
            matching = [each for each in given if isinstance(each, kind)]
            arguments[name] = matching[0] if matching else self.get(kind)
        return arguments


@cache
def needs(function: Callable[..., Any]) -> dict[str, type]:
    return {name: kind for name, kind in get_type_hints(function).items() if name != "return"}
