"""`mcp` and `hook`: the commands that hosts run."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from quire.cli.shared import shared

app = typer.Typer()


@app.command()
def mcp(
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Offer only what changes nothing.")
    ] = False,
    compat: Annotated[
        Literal["server-memory"] | None,
        typer.Option(help="Offer the nine tools of the reference memory server instead."),
    ] = None,
    directory: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="The project's folder. Default: CLAUDE_PROJECT_DIR, the host's roots, or here.",
        ),
    ] = None,
    whole: Annotated[bool, typer.Option("--whole", help="Never cut a long result.")] = False,
) -> None:
    """Serve Quire's tools to an agent, over MCP on stdin and stdout."""
    from quire.mcp.server import serve

    folder = str(directory) if directory else None
    serve(shared.view, folder, as_server_memory=bool(compat), read_only=read_only, whole=whole)


@app.command()
def hook(
    event: Annotated[
        str, typer.Argument(help="As the host names it: SessionStart, UserPromptSubmit, ...")
    ],
    host: Annotated[
        Literal["claude", "codex", "gemini", "opencode", "pi", "kimi", "copilot", "cursor"] | None,
        typer.Option(help="Who is asking."),
    ] = None,
    hold: Annotated[
        bool, typer.Option("--hold", help="Print nothing, and let the next hook say it.")
    ] = False,
) -> None:
    """Answer a host's hook: its JSON on stdin, any context on stdout. Always exits 0."""
    # `quire.__main__` runs hooks without loading typer. This is here for help and completion.
