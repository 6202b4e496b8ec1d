"""The `quire` command.

Agents run `invoke` and `hook` all the time, and loading typer costs several times what their whole
work does. So they branch off here, and the modules that they use import almost nothing.
"""

import gc
import sys

_VIEWS = ("--project", "--local", "--global")
_COLOURS = ("auto", "always", "never")


def main() -> None:
    views = [word[2:] for word in sys.argv[1:] if word in _VIEWS]
    view = views[0] if views else None
    words = [word for word in sys.argv[1:] if word not in (*_VIEWS, "--json")]
    if len(views) < 2 and len(words) == 2 and words[0] == "invoke" and words[1][:1] != "-":
        from quire.invoke import invoke

        sys.exit(invoke(words[1], view))

    # Even a misspelt hook goes this way: typer would exit 2, and hosts then drop the prompt.
    command = next((word for word in words if word[:1] != "-" and word not in _COLOURS), None)
    if command == "hook" and "--help" not in words:
        from quire.hooks.run import hook

        hook([word for word in words if word != command], view)

    # Importing makes many objects and no garbage. Visiting them would take a tenth of a search.
    gc.disable()
    from quire.cli.app import run

    gc.freeze()
    gc.enable()
    run()


if __name__ == "__main__":
    main()
