"""`brief`."""

from typing import Annotated, Any

import typer

from quire.cli import output
from quire.cli.calls import call

app = typer.Typer()


@app.command()
def brief(
    budget: Annotated[int | None, typer.Option(min=1, help="The most words to print.")] = None,
) -> None:
    """Say where the work stands, as an agent is told at the start of a session."""

    def render(brief: dict[str, Any]) -> None:
        if brief["text"]:
            output.say(brief["text"])
        elif budget:
            output.note(f"Nothing to tell within {output.count(budget, 'word')}.")
        else:
            output.note("Nothing to tell yet. Try `quire add --kind preference`, or `quire setup`.")

    output.present(call("v1.brief", budget=budget), render)
