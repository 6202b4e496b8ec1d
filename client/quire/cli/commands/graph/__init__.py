"""`quire graph`: reads print JSON, and writes confirm on stderr."""

import typer

from quire.cli.commands.graph import reads, skills, tasks, upkeep, writes
from quire.cli.commands.graph.conventions import Format

app = typer.Typer(name="graph")
for part in (writes, reads, upkeep):
    app.add_typer(part.app)
app.add_typer(tasks.app, name="tasks")
app.add_typer(skills.app, name="skills")


@app.callback(invoke_without_command=True)
def bare(ctx: typer.Context, format: Format = "json") -> None:
    """Entities, truths, relations, tasks and skills. Alone, it prints the lean graph."""
    if ctx.invoked_subcommand is None:
        reads.whole(format)
    elif format != "json":
        ctx.fail(f"Put --format after `{ctx.invoked_subcommand}`.")
