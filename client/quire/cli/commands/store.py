"""The commands that create, describe and maintain a store."""

import os
import time
from typing import Annotated

import typer

from quire.cli import output
from quire.cli.calls import call, is_agent, present
from quire.cli.commands.receipts import Format
from quire.cli.progress import showing_backlog
from quire.cli.render import admin as render
from quire.display import revealed
from quire_protocol.methods import store as store_methods
from quire_protocol.text import count

app = typer.Typer()
model = typer.Typer(help="The embedding model.", no_args_is_help=True)
app.add_typer(model, name="model")


@app.command()
def init(
    shared: Annotated[bool, typer.Option("--shared", help="Let git track the records.")] = False,
    rewrite: Annotated[
        bool | None, typer.Option(help="Bring back a vanished store's records from saved versions.")
    ] = None,
) -> None:
    """Keep this project's store in .quire/, or trust one that came with a clone.

    Outside a git repository it sets up the global store; with --project, it makes the folder a
    project.
    """
    result = call(store_methods.INIT, shared=shared, rewrite=rewrite)
    if lost := result.recoverable:
        situation = f"{result.root} has vanished, and Quire has {count(lost, 'file')} of it."
        if not output.is_interactive():
            raise output.usage_error(
                f"{situation} Add --rewrite to get them back, or --no-rewrite."
            )
        question = revealed(f"{situation} Write them again?")
        result = call(
            store_methods.INIT, shared=shared, rewrite=typer.confirm(question, True, err=True)
        )

    output.present(result, render.initialized)


@app.command()
def root() -> None:
    """Print the folder of the store that writes go to."""
    present(store_methods.ROOT, lambda store: output.say(store.root))


@app.command()
def status() -> None:
    """Describe the store, the index, the backlog and any faults."""
    present(store_methods.STATUS, render.store_status)


@app.command()
def sync(
    wait: Annotated[bool, typer.Option("--wait", help="Also wait until all is embedded.")] = False,
) -> None:
    """Index every change now, and return once it can be found by keyword."""
    with showing_backlog("Synchronising"):
        if wait and not is_agent() and call(store_methods.MODEL_STATUS).state == "missing":
            call(store_methods.SYNC)  # so that keywords work, even if the download fails
            _fetch_model()
        result = call(store_methods.SYNC, wait=wait)
    output.present(result, render.synced)


@app.command()
def watch(
    interval: Annotated[float, typer.Option(min=0.1, help="Seconds between rescans.")] = 2,
) -> None:
    """Rescan at intervals and print what changes, until interrupted.

    The daemon watches for changes by itself. This is for file systems that send no events.
    """
    last = None
    while True:
        result = call(store_methods.SYNC)
        state = (result.unchanged, result.problems, result.sessions)
        if state != last or result.indexed or result.removed:
            output.present(result, render.synced)
        last = (result.unchanged + result.indexed, *state[1:])
        time.sleep(interval)


@app.command()
def reindex() -> None:
    """Build the search index anew beside the old one, then swap. Vectors are kept."""
    with showing_backlog("Reindexing"):
        result = call(store_methods.REINDEX)
    items, vectors = count(result.documents, "item"), count(result.vectors_kept, "vector")
    output.present(result, lambda _: output.say(f"Indexed {items}, and kept {vectors}."))


@app.command()
def doctor(
    repair: Annotated[bool, typer.Option("--repair", help="Mend what is disposable.")] = False,
    format: Format = "text",
) -> None:
    """Check the store, its receipts, the index, the model and the agents.

    It never changes Markdown.
    """
    from quire.setup.check import wiring_findings

    diagnosis, wiring = call(store_methods.DOCTOR, repair=repair), wiring_findings()
    diagnosis.findings += wiring
    diagnosis.healthy &= all(each.severity == "info" for each in wiring)
    renderers = {
        "text": render.diagnosis_as_text,
        "markdown": render.diagnosis_as_markdown,
        "json": output.print_json,
    }
    output.present(diagnosis, renderers[format])
    if not diagnosis.healthy:
        raise typer.Exit(1)


@app.command()
def gc(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list them.")] = False,
) -> None:
    """Remove old logs, abandoned temporary files and unused vectors."""
    present(store_methods.GC, render.collected, dry_run=dry_run)


@model.command("status")
def model_status() -> None:
    """Say whether the model is ready, and if not, what to do."""
    present(store_methods.MODEL_STATUS, render.model_status)


@model.command("fetch")
def model_fetch() -> None:
    """Download the model if it is missing or damaged."""
    with showing_backlog("Fetching the model"):
        result = _fetch_model()
    output.present(result, render.model_status)


def _fetch_model() -> store_methods.ModelStatus:
    return call(store_methods.MODEL_FETCH, network=store_methods.network_settings(os.environ))
