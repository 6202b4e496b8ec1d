"""`quire lsp`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def lsp(
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Changes nothing: some editors always pass it.")
    ] = True,
) -> None:
    """Serve an editor over the Language Server Protocol, on stdin and stdout."""
    from quire.lsp.server import server

    server.start_io()
