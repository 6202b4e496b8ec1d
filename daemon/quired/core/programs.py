"""What the programs that agents run are for. No I/O."""

import re
from collections.abc import Iterable
from dataclasses import replace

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
_WRAPPERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["nice", "nohup", "mise exec", "mise x"], ()),
    **dict.fromkeys(["rtk", "rtk err", "rtk proxy", "rtk test"], ()),
    **dict.fromkeys(["doas", "env", "sudo"], ("-g", "-u")),
    "timeout": ("-s",),
    "xargs": ("-d", "-I"),
}
"""Each with its options that a name follows."""
_WRAPPER_SETTING = re.compile(r"-.*|\d[\d.]*[smhd]?|[\w:-]+[=@].*", re.DOTALL)
"""An option, a number or a duration, a variable, or a tool with its version."""
_FILLER = _names("cd pushd popd echo printf sleep true false : set exit wait tee read")
_WRITING_OPTION = re.compile(r"-i\S*|--in-place\S*|-delete|-exec(?:dir)?")
_FILE_NAME = re.compile(r"[\w@./~][\w@+./ \[\]()-]*")


def unwrapped(command: Command, depth: int = 4) -> Command:
    """What `sudo`, `timeout 60` and their kin run, through `depth` of them. Its text stays."""
    words, start = command.words, _wrapped_from(command)
    if not (depth and 0 < start < len(words)):
        return command
    variables = [word for word in words[:start] if "=" in word and not word.startswith("-")]
    # `{}` stands for the operands that xargs adds, or sed's script would pass for its file.
    passed_on = words[start:] + ["{}"] * (command.program == "xargs")
    inner = replace(command, words=passed_on, assignments=command.assignments + variables)
    return unwrapped(inner, depth - 1)


def _wrapped_from(command: Command) -> int:
    """The place of the program that it runs, or 0. Any program may be a wrapper of git's."""
    words, second = command.words, "".join(command.words[1:2])
    pair = f"{command.program} {second}"
    if (wrapper := pair if pair in _WRAPPERS else command.program) in _WRAPPERS:
        at = len(wrapper.split())
        while at < len(words) and _WRAPPER_SETTING.fullmatch(words[at]):
            at += 2 if words[at] in _WRAPPERS[wrapper] else 1
        return at
    at = 2 if second in ("run", "exec") or _WRAPPER_SETTING.fullmatch(second) else 1
    runs_git = len(words) > at + 1 and words[at] in ("git", "gh", "glab", "tea")
    return at if runs_git and command.program not in _LOOKS | _FILLER else 0


def git_arguments(command: Command) -> list[str]:
    """The subcommand and what follows it, if the command runs git, directly or through another."""
    if (command := unwrapped(command)).program != "git":
        return []
    at = 1
    while at < len(command.words) and command.words[at].startswith("-"):
        at += 2 if command.words[at] in _GIT_OPTIONS_WITH_VALUE else 1
    return command.words[at:]


def only_looks(command: Command) -> bool:
    """Whether it reads files or state, and changes nothing."""
    if command.writes:
        return False
    if git := git_arguments(command):
        lists = all(word in ("-a", "-r", "-v", "-vv", "--show-current") for word in git[1:])
        return git[0] in _GIT_LOOKS or (git[0] in _GIT_LISTS and lists)
    command = unwrapped(command)
    if command.program in ("sed", "find", "yq"):
        return not any(map(_WRITING_OPTION.fullmatch, command.words))
    return command.program in _LOOKS or command.words[:2] == ["command", "-v"]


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
        for command in map(unwrapped, commands)
        if command.program in _PRINTS_FILES and only_looks(command)
        for word in command.words[1:]
        if _FILE_NAME.fullmatch(word) and not word.isdigit()
    ]
