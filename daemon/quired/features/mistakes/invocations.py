"""A command reduced to what stays the same from one session to the next. No I/O."""

import os
import re

from msgspec import Struct

from quired.core.programs import is_filler, only_looks, unwrapped
from quired.core.shell import Command, parse

OUTSIDE_SANDBOX = "outside the sandbox"

_MOST_COMMANDS = 40
_MOST_TERMS = 16
_NAME = re.compile(r"[\w./:@+-]{0,60}")
_OPTION = re.compile(r"--?[A-Za-z][\w-]{0,40}")
_QUOTED = re.compile(r"""'[^']*+'|"[^"]*+"|\\.""")


class Invocation(Struct, frozen=True, array_like=True):
    program: str
    terms: tuple[str, ...] = ()
    """Its variables as `NAME=`, its options, its plain operands, and `*` for a bare pattern."""
    setting: tuple[str, ...] = ()
    """What the same call did to prepare for it."""

    @property
    def operands(self) -> list[str]:
        return [term for term in self.terms if not is_modifier(term)]


def is_modifier(term: str) -> bool:
    """Whether a term says how a program works, rather than on what."""
    return term.startswith("-") or term.endswith("=") or term in ("", "*")


def commands_of(script: str, cwd: str | None) -> list[Command]:
    """With paths from `cwd`, and `env A=1 make` read as `A=1 make`."""
    if cwd and cwd != "/":
        script = re.sub(rf"(?<![\w./~-]){re.escape(cwd)}/", "./", script)
    kept = []
    for command in parse(script):
        # Any other wrapper, or an option of env's, may be the mistake or its fix.
        if command.program == "env" and not "".join(command.words[1:2]).startswith("-"):
            command = unwrapped(command, depth=1)
        target = os.path.normpath(os.path.join(cwd or "", *command.words[1:2]))
        if command.program != "cd" or target != cwd:
            kept.append(command)
    return kept[:_MOST_COMMANDS]


def invocation(commands: list[Command], at: int, *, unsandboxed: bool = False) -> Invocation:
    command = commands[at]
    terms = [f"{each.partition('=')[0]}=" for each in command.assignments]
    for word in command.words[1:]:
        if option := _OPTION.match(word):
            terms.append(option[0])
        elif _NAME.fullmatch(word) and (not word or not is_look(command)):
            terms.append(word)
    if any(re.search(r"[*?\[]", _QUOTED.sub("", each)) for each in command.typed[1:]):
        terms.append("*")
    setting = [heading(each) for each in commands[:at] if not is_look(each)]
    setting = setting[-3:] + [OUTSIDE_SANDBOX] * unsandboxed
    return Invocation(command.program, tuple(dict.fromkeys(terms))[:_MOST_TERMS], tuple(setting))


def heading(command: Command) -> str:
    """What stands for a command in the setting of another."""
    return " ".join(command.words[:2])[:80]


def is_look(command: Command) -> bool:
    """Whether it changes nothing, and so only prints what a file, a log or its caller says."""
    if command.program == "cd":
        return False
    return not command.words or is_filler(command) or prints_files(command)


def prints_files(command: Command) -> bool:
    return only_looks(command) or bool({"logs", "--log", "--log-failed"} & {*command.words[1:]})
