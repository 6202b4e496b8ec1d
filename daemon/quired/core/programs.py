"""What the programs that agents run are for. No I/O."""

import re
from collections.abc import Iterable

from quired.core.shell import Command, parse


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_PRINTS_FILES = _names("cat head tail less more nl bat sed")
_LOOKS = _PRINTS_FILES | _names(
    "ls tree find fd grep egrep fgrep rg ag awk cut sort uniq tr wc column jq yq diff cmp comm stat"
    " file du df pwd realpath readlink dirname basename which type whereis printenv ps pgrep lsof"
    " date whoami id uname hostname xxd od hexdump strings test [ [["
)
_GIT_LOOKS = _names(
    "status diff log show grep blame ls-files ls-tree rev-parse rev-list cat-file merge-base"
    " describe shortlog reflog show-ref for-each-ref check-ignore"
)
_GIT_LISTS = _names("branch tag remote")
_GIT_OPTIONS_WITH_VALUE = _names("-C -c --git-dir --work-tree --namespace")
_WRAPPERS = _names("sudo xargs rtk")
_FILLER = _names("cd pushd popd echo printf sleep true false : set exit wait tee read")
_WRITING_OPTION = re.compile(r"-i\S*|--in-place\S*|-delete|-exec(?:dir)?")
_FILE_NAME = re.compile(r"[\w@./~][\w@+./ \[\]()-]*")


def git_arguments(command: Command) -> list[str]:
    """The subcommand and what follows it, if the command runs git, directly or through another."""
    if "git" not in (heads := [word.rpartition("/")[2] for word in command.words[:3]]):
        return []
    at = heads.index("git") + 1
    if at > 1 and heads[0] in _LOOKS | _FILLER:
        return []
    while at < len(command.words) and command.words[at].startswith("-"):
        at += 2 if command.words[at] in _GIT_OPTIONS_WITH_VALUE else 1
    return command.words[at:]


def unwrapped_program(command: Command) -> str:
    """`grep` for `sudo grep`. `rtk test` runs the tests, not the program `test`."""
    is_wrapped = command.program in _WRAPPERS and command.words[1:2] not in ([], ["test"])
    return command.words[1] if is_wrapped else command.program


def only_looks(command: Command) -> bool:
    """Whether it reads files or state, and changes nothing."""
    if command.writes:
        return False
    if git := git_arguments(command):
        lists = all(word in ("-a", "-r", "-v", "-vv", "--show-current") for word in git[1:])
        return git[0] in _GIT_LOOKS or (git[0] in _GIT_LISTS and lists)
    program = unwrapped_program(command)
    if program in ("sed", "find", "yq"):
        return not any(map(_WRITING_OPTION.fullmatch, command.words))
    return program in _LOOKS or command.words[:2] == ["command", "-v"]


def is_filler(command: Command) -> bool:
    """Whether it only changes the folder, waits or prints a caption."""
    return command.program in _FILLER and not command.writes


def work(script: str) -> list[Command]:
    """The commands that do something: for `cd app && make test 2>&1 | tail`, `make test`."""
    commands = (each for each in parse(script) if each.words)
    return [each for each in commands if not (is_filler(each) or only_looks(each))]


def files_read(commands: Iterable[Command]) -> list[str]:
    """The files that `cat`, `sed -n` and their kin print, and a few arguments that are none."""
    return [
        word
        for command in commands
        if command.program in _PRINTS_FILES and only_looks(command)
        for word in command.words[1:]
        if _FILE_NAME.fullmatch(word) and not word.isdigit()
    ]
