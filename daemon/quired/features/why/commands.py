"""How a shell command can change files. No I/O."""

import re
from fnmatch import fnmatchcase
from itertools import pairwise

from quired.core.programs import git_arguments, is_filler, only_looks
from quired.core.shell import Command

_LEADING_WORDS = 6
"""A program may follow a runner such as `uv run`, `npx` or `python -m`."""
_IN_PLACE = re.compile(r"-[a-zA-Z0-9]{0,5}i\S*|--in-?place\S*|inplace")
_STREAM_EDITORS = frozenset(["sed", "gsed", "perl", "ruby", "yq", "awk", "gawk"])
_SEARCHES = ("grep", "rg")
_REWRITERS = frozenset(
    """sd ed ex patch rpl fastmod comby ast-grep sg jscodeshift gorename gopls sponge
    Set-Content Add-Content Out-File""".split()  # noqa: SIM905
)
_INTERPRETER = re.compile(r"python[\d.]*|node|bun|deno|tsx|ruby|perl|php|pwsh|(?:ba|z)?sh")
_WRITES_FILES = re.compile(
    r"(?:write|append)_?(?:text|bytes|lines|file)|\.write\(|\.dump\(|put_contents|inplace"
    r"|\bsed\b[^\n]{0,20} -i|\bcat >|\n\+\+\+ ",
    re.IGNORECASE,
)
_OUTPUT_OPTIONS = ("-o", "--out", "--output", "--outfile", "--output-file", "-destination")
_GENERATES = re.compile(
    r"\b(?:gen|generate|codegen|scaffold|protoc|sqlc|mockgen|makemigrations|migrate|init|create)\b"
    r"|--(?:fix|update)|snapshot"
)
_CHANGES_PACKAGES = frozenset(
    """add get install i remove rm uninstall update upgrade up lock sync tidy edit vendor require
    version dedupe fix pkg use init deps.get deps.update compile resolve""".split()  # noqa: SIM905
)
_MANIFESTS = {
    "go": "go.mod go.sum go.work go.work.sum modules.txt",
    "npm pnpm yarn bun deno": "package.json package-lock.json npm-shrinkwrap.json pnpm-*.yaml"
    " yarn.lock bun.lock deno.json deno.lock",
    "cargo": "Cargo.toml Cargo.lock",
    "uv poetry pdm pipenv pixi": "pyproject.toml *.lock Pipfile pixi.toml requirements*.txt",
    "bundle": "Gemfile Gemfile.lock",
    "composer": "composer.json composer.lock",
    "mix": "mix.lock",
    "dotnet": "*.csproj *.fsproj Directory.Packages.props packages.lock.json",
    "swift pod": "Package.resolved Podfile.lock",
    "dart flutter": "pubspec.yaml pubspec.lock",
    "nix": "flake.lock",
    "mise": "mise.toml .mise.toml mise.lock .tool-versions",
    "terraform tofu": ".terraform.lock.hcl",
}


def sweeps(command: Command) -> bool:
    """Whether it rewrites files as its own text says, perhaps without naming them."""
    programs = _programs(command)
    if git := git_arguments(command):
        return git[0] in ("apply", "am")
    is_editor = not _STREAM_EDITORS.isdisjoint([command.program, *command.words])
    is_in_place = any(map(_IN_PLACE.fullmatch, command.words))
    if is_editor and is_in_place and command.program not in _SEARCHES:
        return True
    if only_looks(command):
        return False
    if any(map(_INTERPRETER.fullmatch, programs)):
        return changes_files(text_of(command))
    is_filter = is_editor or command.program == "jq"
    rewrites = (is_filter and bool(command.writes)) or command.words[:2] == ["gofmt", "-r"]
    return rewrites or not _REWRITERS.isdisjoint(programs[:2])


def changes_files(script: str) -> bool:
    """Whether a program in any language writes files, or is a patch."""
    return bool(_WRITES_FILES.search(script))


def outputs(command: Command) -> list[str]:
    """The files that it fills, as they were typed."""
    files = command.writes.copy()
    if command.program == "tee":
        files += operands(command)
    elif command.program in ("cp", "mv") or git_arguments(command)[:1] == ["mv"]:
        *sources, target = operands(command) or [""]
        files += [target, *(f"{target}/{each.rpartition('/')[2]}" for each in sources)]
    elif not only_looks(command):
        for word, following in pairwise([*command.words, ""]):
            option, _, value = word.partition("=")
            files += [value or following] if option in _OUTPUT_OPTIONS else []
    return list(filter(None, files))


def operands(command: Command) -> list[str]:
    return [word for word in command.words[1:] if not word.startswith("-")]


def text_of(command: Command) -> str:
    """What it has to say to a file. A commit's message and a search's pattern are left out."""
    is_talk = git_arguments(command)[:1] not in ([], ["apply"], ["am"]) or command.program == "gh"
    if is_talk or command.program in _SEARCHES:
        return ""
    return "\n".join([*command.assignments, *command.words[1:], command.heredoc])


def is_manifest(name: str) -> bool:
    return any(fnmatchcase(name, each) for listed in _MANIFESTS.values() for each in listed.split())


def packages(command: Command, name: str) -> list[str] | None:
    """Those that it names, if it is a package manager's and can change a file called `name`."""
    programs = _programs(command)
    for managers, manifests in _MANIFESTS.items():
        for at, program in enumerate(programs):
            if program in managers.split() and any(fnmatchcase(name, m) for m in manifests.split()):
                rest = [word for word in command.words[at + 1 :] if not word.startswith("-")]
                verbs = [place for place, word in enumerate(rest[:3]) if word in _CHANGES_PACKAGES]
                if verbs and rest[0] not in ("run", "exec", "test") and rest != ["version"]:
                    return rest[verbs[-1] + 1 :]
    return None


def works(command: Command) -> bool:
    """Whether it runs a program that could change files unseen."""
    return not (only_looks(command) or is_filler(command) or git_arguments(command)) and (
        command.program not in ("gh", "glab", "rm", "")
    )


def generates(command: Command) -> bool:
    """Whether it is a generator or a linter that fixes, by the sound of it."""
    return works(command) and bool(_GENERATES.search(" ".join(command.words[:_LEADING_WORDS])))


def scripts(command: Command) -> list[str]:
    """The names of the files that it may run as a script, or apply as a patch."""
    names = _programs(command)
    takes_one = any(map(_INTERPRETER.fullmatch, names)) or "run" in names or sweeps(command)
    return names if takes_one else names[:1]


def _programs(command: Command) -> list[str]:
    return [word.rpartition("/")[2] for word in command.words[:_LEADING_WORDS]]
