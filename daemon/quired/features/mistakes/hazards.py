"""The ways round a failure that skip a guard or destroy something. No I/O.

A word too many here only keeps a fix from agents, so the patterns look at whole commands, with
whatever they pass to another shell.
"""

import re
from collections.abc import Iterable
from itertools import dropwhile

from quired.core.programs import git_arguments, unwrapped
from quired.core.shell import Command
from quired.features.mistakes.vocabulary import any_of, caseless

LEAVES_SANDBOX = "leaves the sandbox"

_MESSAGE_OPTIONS = re.compile(r"-[a-z]*m|--message|--body|--title")
_HAZARDS = {
    "runs as another user": caseless(
        r"\b(?:sudo|doas|pkexec|su)\s|--privileged|(?:--user|-u)[= ]root"
    ),
    "skips a check": caseless(
        r"--no-(?:verify|gpg-sign|hooks?|check|sandbox|audit|strict)|hooksPath|gpg\.?sign",
        r"(?:HUSKY|LEFTHOOK|OVERCOMMIT|PRE_COMMIT|SKIP|BYPASS|INSECURE|NO_?VERIFY|UNSAFE)\w{0,40}=",
        r"--(?:skip|bypass|ignore|dangerous|unsafe|allow-|admin|yolo|break-system|legacy-peer)",
        r"-D[\w.]{0,40}skip|-lock=false|--disable-sandbox|\bGIT_CONFIG\w{0,40}=.{0,200}\bgit ",
        r"ssl_?verify|strict-ssl|StrictHostKeyChecking|REJECT_UNAUTHORIZED|GONOSUM|GOSUMDB",
        r"--insecure|--trusted-host|\bcurl\b.{0,200} -[a-z]{0,9}k|^\| (?:ba|z)?sh\b",
        r"safe\.directory|\b(?:chown|setenforce|xattr)\b|\bchmod (?!u?\+x )",
    ),
    "forces its way": caseless(r"--force|--overwrite|\bforce-unlock|--hard\b|-auto-approve"),
    "deletes something": caseless(
        r"(?<![\w.-])(?:rm|rmdir|unlink|shred|rimraf|truncate|mv|dd|trash|dropdb)\s|Remove-Item",
        r"\b(?:delete|prune|purge|destroy|drop|uninstall|flushall|(?:dist)?clean)\b|[: ]reset\b",
        r"rmtree|rmSync|unlinkSync|\.(?:remove|unlink)\(|\bdown\b.{0,80} (?:-v|--volumes)",
    ),
    "ends a process": caseless(r"\b(?:p?kill|killall)\b|\bfuser\b.{0,40}-k"),
}
_GIT_HAZARDS = {
    "skips a check": any_of(r"commit\b.* -[aqsv]*n[a-z]*\b"),
    "forces its way": any_of(r"(?:push|checkout|switch|add|tag|branch)\b.* (?:-[a-z]{0,9}f|\+\S)"),
    "deletes something": any_of(
        r"restore\b|stash clear|checkout\b.* (?:--|\.)(?: |$)",
        r"(?:branch|tag|push)\b.* (?:-[dD]\b|:\S|--mirror)",
    ),
}
"""From the subcommand on."""
_GUARD_FILES = any_of(
    r"\.husky/|\.git/?hooks/|pre-commit|lefthook|commitlint|lint-?staged",
    r"\.claude/settings|\.codex/|\.gitconfig|\.git/config",
)


def hazard_of(commands: Iterable[Command], edited: Iterable[str] = ()) -> str | None:
    files = list(edited)
    for command in commands:
        files += command.writes
        text = _without_messages([*command.assignments, *command.words])
        if command.joint == "|":
            text = f"| {text}"
        # Any program may pass it on, as in `ssh host git push -f`.
        from_git = dropwhile(lambda word: word.rpartition("/")[2] != "git", command.words)
        git = _without_messages(git_arguments(Command(list(from_git))))
        for name, pattern in _GIT_HAZARDS.items():
            if pattern.match(git):
                return name
        if unwrapped(command).program not in ("git", "gh"):
            text += f" {command.heredoc}"
        for name, pattern in _HAZARDS.items():
            if pattern.search(f"{text} "):
                return name
    return "changes a check" if any(map(_GUARD_FILES.search, files)) else None


def _without_messages(words: list[str]) -> str:
    """A commit's message may speak of anything."""
    pairs = zip(["", *words], words, strict=False)
    return " ".join(
        word for before, word in pairs if not (_MESSAGE_OPTIONS.fullmatch(before) and " " in word)
    )
