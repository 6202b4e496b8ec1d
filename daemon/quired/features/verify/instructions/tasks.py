"""Whether the script or the target that a command names is defined anywhere in the project."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from quired.core.shell import Command
from quired.core.text import decode_text
from quired.features.verify.instructions.paths import ProjectFiles
from quired.git.lineage import Lineage
from quired.layers.sessions.reading.values import parsed, table
from quired.receipts.worktree import Unreadable, Worktree

_NAME = re.compile(r"[A-Za-z][\w:-]{0,80}")
_RULE = re.compile(r"^([^\s#:=][^#:=\n]*+)::?(?![:=])", re.MULTILINE)
_UNKNOWABLE = re.compile(r"^-?include\b|^\$[({][^:=\n]*+:(?!=)|\$\(eval\b", re.MULTILINE)
_WITH_VALUE = (
    "-C",
    "-f",
    "-j",
    "--filter",
    "-F",
    "--prefix",
    "--cwd",
    "-w",
    "--workspace",
    "--dir",
)
_PROSE = ("sure", "a", "an", "the", "it", "changes", "target", "script", "task", "command")


def _scripts(text: str) -> set[str]:
    return set(table(table(parsed(text)).get("scripts")))


def _targets(text: str) -> set[str]:
    rules = _RULE.findall(text.replace("\\\n", " "))
    return {name.replace("%", "*") for rule in rules for name in rule.split()}


def _words(text: str) -> set[str]:
    """Where tasks can be declared in many ways, a name that the file has at all will do."""
    return set(re.findall(r"[\w-]+", text))


class TaskFiles(NamedTuple):
    noun: str
    patterns: tuple[str, ...]
    names: Callable[[str], set[str]]


_PACKAGE = TaskFiles("script", ("package.json",), _scripts)
_MAKEFILE = TaskFiles("target", ("Makefile", "makefile", "GNUmakefile", "*.mk"), _targets)
_RUNNERS = {
    **dict.fromkeys(("npm run", "npm run-script", "pnpm run", "yarn run", "bun run"), _PACKAGE),
    **dict.fromkeys(("pnpm", "yarn", "bun"), _PACKAGE),
    "make": _MAKEFILE,
    "just": TaskFiles("recipe", ("justfile", "Justfile", ".justfile", "*.just"), _words),
    "task": TaskFiles("task", ("Taskfile*.yml", "Taskfile*.yaml"), _words),
    "mise run": TaskFiles("task", ("mise*.toml", ".mise*.toml", "*mise/config.toml"), _words),
    "deno task": TaskFiles("task", ("deno.json", "deno.jsonc", "package.json"), _words),
    "composer run": TaskFiles("script", ("composer.json",), _scripts),
}
_SHORTHANDS = ("pnpm", "yarn", "bun")
_OWN_COMMANDS = ("test", "build", "install", "add", "publish", "pack", "version", "update", "audit")


class Tasks:
    """Text seldom says in which folder a command runs, so a definition in any folder counts."""

    def __init__(self, tree: Worktree, files: ProjectFiles, lineage: Lineage) -> None:
        self._tree = tree
        self._files = files
        self._lineage = lineage
        self._texts = cache(self._read)
        self._defined = cache(self._names)

    def missing(self, command: Command, is_firm: bool) -> Iterator[str]:
        """A sentence for each task of `command` that does not exist."""
        for runner, name in _invoked(command):
            kind = _RUNNERS[runner]
            if self._is_defined(kind, name):
                continue
            texts = self._texts(kind)
            is_certain = is_firm and texts and not self._may_be_elsewhere(runner, name)
            if is_certain or self._was_defined(kind, name):
                where = f"no {kind.patterns[0].replace('*', '')} defines it"
                yield f"`{runner} {name}` names a {kind.noun} that does not exist: {where}"

    def _is_defined(self, kind: TaskFiles, name: str) -> bool:
        names = self._defined(kind)
        if kind.names is _words:
            return names.issuperset(name.split(":"))
        return name in names or any(fnmatchcase(name, each) for each in names if "*" in each)

    def _may_be_elsewhere(self, runner: str, name: str) -> bool:
        """As a command of the runner's own, a dependency's program, or a rule that make builds."""
        texts = self._texts(_RUNNERS[runner]).values()
        if runner == "make":
            return any(map(_UNKNOWABLE.search, texts)) or self._files.exists(name)
        if runner in _SHORTHANDS:
            return ":" not in name
        if runner in ("yarn run", "bun run"):
            is_installed = name == "tsc" or self._files.exists(f"node_modules/.bin/{name}")
            packages = (table(parsed(text)) for text in texts)
            needed = (table(each[key]) for each in packages for key in each if "ependencies" in key)
            return is_installed or any(name in package for own in needed for package in own)
        return False

    def _was_defined(self, kind: TaskFiles, name: str) -> bool:
        former = (each for each in self._files.former if _is_one_of(each, kind))
        paths = [*self._texts(kind), *former]
        earlier = self._lineage.texts_with(name, paths) if paths else []
        return any(name in kind.names(text) for text in earlier)

    def _names(self, kind: TaskFiles) -> set[str]:
        names = {name for text in self._texts(kind).values() for name in kind.names(text)}
        scripts = (each for each in self._files.present if "tasks/" in each and "mise" in each)
        return names.union(*map(_words, scripts)) if kind.names is _words else names

    def _read(self, kind: TaskFiles) -> dict[str, str]:
        texts = {}
        for path in (each for each in self._files.present if _is_one_of(each, kind)):
            with suppress(Unreadable):
                texts[path] = decode_text(self._tree.read(path), "replace")
        return texts


def _is_one_of(path: str, kind: TaskFiles) -> bool:
    name = path.rpartition("/")[2]
    return any(fnmatchcase(path if "/" in each else name, each) for each in kind.patterns)


def _invoked(command: Command) -> Iterator[tuple[str, str]]:
    """The runner, and each task that it is given."""
    given = command.words[: command.words.index("--")] if "--" in command.words else command.words
    words = [
        word
        for before, word in zip(["", *given], given, strict=False)
        if word[:1] != "-" and "=" not in word and before not in _WITH_VALUE
    ]
    for size in (2, 1):
        runner, names = " ".join(words[:size]), words[size:]
        if runner in _RUNNERS and names and names[0] not in _PROSE:
            if not (runner in _SHORTHANDS and names[0] in _OWN_COMMANDS):
                wanted = names if runner == "make" else names[:1]
                yield from ((runner, each) for each in wanted if _NAME.fullmatch(each))
            return
