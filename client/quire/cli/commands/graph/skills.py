"""`quire graph skills`."""

import sys
from typing import Annotated

import typer

from quire.cli import output
from quire.cli.calls import call, present
from quire.cli.commands.graph.conventions import Lists, confirm
from quire.cli.render import graph as render
from quire_protocol.methods import graph_skills
from quire_protocol.methods.graph_skills import SkillChanges

app = typer.Typer()


@app.callback(invoke_without_command=True)
def list_skills(ctx: typer.Context) -> None:
    """A library of skills from folders and git. Alone, it lists them by source."""
    if ctx.invoked_subcommand is None:
        present(graph_skills.LIST, render.library)


@app.command(cls=Lists)
def install(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A folder, or a git URL.")],
    all: Annotated[
        bool, typer.Option("--all", help="Every skill, and remove those that the source dropped.")
    ] = False,
    select: Annotated[
        list[str] | None, typer.Option(metavar="NAME...", help="Add these skills.")
    ] = None,
) -> None:
    """Install skills. With neither option, choose from a numbered list."""
    if all and select:
        raise output.usage_error("--all cannot go with --select.")
    if not (all or select):
        select = _pick(source)
    _report(call(graph_skills.INSTALL, source=source, all=all, select=select or []))


@app.command()
def update(source: Annotated[str | None, typer.Argument(metavar="SOURCE")] = None) -> None:
    """Fetch one source or all of them again, and remove the skills that they dropped."""
    _report(call(graph_skills.UPDATE, source=source))


@app.command()
def remove(name: Annotated[str, typer.Argument(metavar="NAME|SOURCE")]) -> None:
    """Remove a skill, or all the skills of a source."""
    _report(call(graph_skills.REMOVE, name=name))


@app.command()
def show(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Print a skill's text."""
    skill = call(graph_skills.SHOW, name=name)
    output.present(skill, lambda _: output.say(skill.body.removesuffix("\n")))


def _pick(source: str) -> list[str]:
    if not output.is_interactive():
        raise output.usage_error("There is no terminal to choose on. Add --all or --select NAME.")
    skills = call(graph_skills.OFFER, source=source).skills
    numbered = {str(number): skill for number, skill in enumerate(skills, 1)}
    for number, skill in numbered.items():
        output.note(f"{number:>3}. ", *render.skill_line(skill))
    output.note("Install which? Give numbers, such as 1 3: ", end="")
    chosen = sys.stdin.readline().replace(",", " ").split()
    if wrong := [each for each in chosen if each not in numbered]:
        raise output.usage_error(f"{wrong[0]!r} is not a number from 1 to {len(skills)}.")
    if not chosen:
        raise output.usage_error("Nothing was chosen, so nothing was installed.")
    return [numbered[each].name for each in chosen]


def _report(changes: SkillChanges) -> None:
    for each in changes.skipped:
        output.note(("skipped ", "yellow"), each)
    outcomes = ("installed", "updated", "unchanged", "removed")
    counts = output.tally(**{each: len(getattr(changes, each)) for each in outcomes})
    confirm(changes, f"Skills: {counts or 'none to update'}.")
