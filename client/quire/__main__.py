"""The `quire` command.

Agents run `invoke` and `hook` all the time, and loading typer costs several times what their whole
work does. So they branch off here, and the modules that they use import almost nothing.
"""

import sys

_VIEWS = ("--project", "--local", "--global")


def main() -> None:
    views = [word[2:] for word in sys.argv[1:] if word in _VIEWS]
    words = [word for word in sys.argv[1:] if word not in (*_VIEWS, "--json")]
    if len(views) < 2 and len(words) == 2 and words[0] == "invoke" and words[1][:1] != "-":
        from quire.invoke import invoke

        sys.exit(invoke(words[1], views[0] if views else None))

    from quire.cli.app import run

    run()


if __name__ == "__main__":
    main()
