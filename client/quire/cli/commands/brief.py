"""`brief` and `recap`: where the work stands, for an agent and for a person."""

from functools import partial
from typing import Annotated

import typer

from quire.cli import options
from quire.cli.calls import present
from quire.cli.render import digests as render_digests
from quire.cli.render import recall as render
from quire_protocol.methods import brief as brief_methods
from quire_protocol.methods import digests

app = typer.Typer()


@app.command()
def brief(
    budget: Annotated[int | None, typer.Option(min=1, help="The most words to print.")] = None,
) -> None:
    """Say where the work stands, as an agent is told at the start of a session."""
    present(brief_methods.BRIEF, partial(render.brief, budget=budget), budget=budget)


@app.command()
def recap(
    ctx: typer.Context,
    since: Annotated[str | None, options.time_option("From then on; by default, a week.")] = None,
    until: Annotated[str | None, options.time_option("Only before then.")] = None,
    project: options.InProject = None,
    all_projects: options.AllProjects = False,
    limit: Annotated[int, typer.Option(min=1, help="The most sessions.")] = 100,
) -> None:
    """Say what you and your agents did, what is still open, and what never landed."""
    present(digests.RECAP, render_digests.recap, **ctx.params)
