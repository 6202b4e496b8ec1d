"""The commands that create, describe and maintain a store."""

import time
from typing import Annotated, Any

import typer

from quire.cli import output
from quire.cli.calls import call
from quire.cli.output import count
from quire.cli.progress import describe_backlog, showing_backlog
from quire.cli.receipts import Format
from quire.cli.records import print_problems
from quire.markup import escaped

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
    result = call("v1.store.init", shared=shared, rewrite=rewrite)
    if lost := result["recoverable"]:
        situation = f"{result['root']} has vanished, and Quire has {count(lost, 'file')} of it."
        if not output.is_interactive():
            raise output.usage_error(
                f"{situation} Add --rewrite to get them back, or --no-rewrite."
            )
        question = output.printable(f"{situation} Write them again?")
        result = call(
            "v1.store.init", shared=shared, rewrite=typer.confirm(question, True, err=True)
        )

    def render(store: dict[str, Any]) -> None:
        state = "Created a" if store["created"] else "Using the"
        output.say(f"{state} {store['visibility']} store in {store['root']}")
        if store["moved"]:
            output.note(f"Moved {count(store['moved'], 'file')} there from Quire's home.")
        if store["visibility"] == "shared":
            output.note("Git tracks what is in it. Look it over before you commit.")
        if store["rewritten"]:
            output.note(f"Brought back {count(store['rewritten'], 'file')}.")

    output.present(result, render)


@app.command()
def root() -> None:
    """Print the folder of the store that writes go to."""
    output.present(call("v1.store.root"), lambda store: output.say(store["root"]))


@app.command()
def status() -> None:
    """Describe the store, the index, the backlog and any faults."""
    output.present(call("v1.store.status"), _print_status)


@app.command()
def sync(
    wait: Annotated[bool, typer.Option("--wait", help="Also wait until all is embedded.")] = False,
) -> None:
    """Index every change now, and return once it can be found by keyword."""
    with showing_backlog("Synchronising"):
        result = call("v1.store.sync", wait=wait)
    output.present(result, _print_synced)


@app.command()
def watch(
    interval: Annotated[float, typer.Option(min=0.1, help="Seconds between rescans.")] = 2,
) -> None:
    """Rescan at intervals and print what changes, until interrupted.

    The daemon watches for changes by itself. This is for file systems that send no events.
    """
    last = None
    while True:
        result = call("v1.store.sync")
        state = (result["unchanged"], result["problems"], result["sessions"])
        if state != last or result["indexed"] or result["removed"]:
            output.present(result, _print_synced)
        last = (result["unchanged"] + result["indexed"], *state[1:])
        time.sleep(interval)


@app.command()
def reindex() -> None:
    """Build the search index anew beside the old one, then swap. Vectors are kept."""
    with showing_backlog("Reindexing"):
        result = call("v1.store.reindex")
    items, vectors = count(result["documents"], "item"), count(result["vectors_kept"], "vector")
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

    diagnosis, wiring = call("v1.store.doctor", repair=repair), wiring_findings()
    diagnosis["findings"] += wiring
    diagnosis["healthy"] &= all(each["severity"] == "info" for each in wiring)
    renderers = {"text": _print_diagnosis, "markdown": _tabulate, "json": output.print_json}
    output.present(diagnosis, renderers[format])
    if not diagnosis["healthy"]:
        raise typer.Exit(1)


@app.command()
def gc(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list them.")] = False,
) -> None:
    """Remove old logs, abandoned temporary files and unused vectors."""

    def render(result: dict[str, Any]) -> None:
        for path in result["files"]:
            output.say(path)
        files = f"{count(len(result['files']), 'file')} ({_size(result['bytes'])})"
        verb = "Would remove" if dry_run else "Removed"
        output.say(f"{verb} {files} and {count(result['vectors'], 'vector')}.")

    output.present(call("v1.store.gc", dry_run=dry_run), render)


@model.command("status")
def model_status() -> None:
    """Say whether the model is ready, and if not, what to do."""
    output.present(call("v1.model.status"), output.facts)


@model.command("fetch")
def model_fetch() -> None:
    """Download the model if it is missing or damaged."""
    with showing_backlog("Fetching the model"):
        result = call("v1.model.fetch")
    output.present(result, output.facts)


def _print_status(status: dict[str, Any]) -> None:
    project, sessions, embedding = status["project"], status["sessions"], status["embedding"]
    trust = "" if not project or project["trusted"] else ", not trusted until `quire init`"
    counts = [f"{number:,} {name}" for name, number in status["counts"].items() if number]
    output.facts(
        {
            "view": status["view"],
            "project": project and f"{project['name']} ({project['id']}){trust}",
            "store": status["root"],
            "initialized": "yes" if status["initialized"] else "no (it works without)",
            "visibility": status["visibility"],
            "records": ", ".join(counts) or "none",
            "sessions": _describe_sessions(sessions),
            "transcripts": ", ".join(sessions["roots"]) or "none found",
            "disk": f"{_size(status['canonical_bytes'])} of Markdown,"
            f" {_size(status['disposable_bytes'])} disposable",
            "index": f"version {status['index_version']}",
            "model": embedding["version"] or f"{embedding['state']}. {embedding['repair']}",
            "last sync": status["last_sync"] or "never",
            "backlog": describe_backlog(status["backlog"]) or "none",
        }
    )
    for worker in status["workers"]:
        if worker["fault"]:
            output.say((f"The {worker['name']} worker fails: ", "red"), worker["fault"])
    print_problems(status["problems"])


def _print_synced(result: dict[str, Any]) -> None:
    output.say(
        "Record files: {indexed:,} read, {unchanged:,} unchanged, {removed:,} gone.".format(
            **result
        )
    )
    output.say(f"Transcripts: {_describe_sessions(result['sessions'])}.")
    if left := describe_backlog(result["backlog"]):
        output.note(f"In the background: {left}.")
    print_problems(result["problems"])


def _print_diagnosis(diagnosis: dict[str, Any]) -> None:
    colours = {"info": "dim", "warning": "yellow", "error": "red"}
    for finding in diagnosis["findings"]:
        if finding["repaired"]:
            output.say(("repaired: ", "green"), finding["message"])
            continue
        output.say((f"{finding['severity']}: ", colours[finding["severity"]]), finding["message"])
        if finding["next_step"]:
            output.say(f"  {finding['next_step']}")
    if diagnosis["healthy"]:
        output.say(("Healthy.", "green"))


def _tabulate(diagnosis: dict[str, Any]) -> None:
    output.say("| Severity | Check | Finding | Next step |\n|---|---|---|---|")
    for each in diagnosis["findings"]:
        severity = "repaired" if each["repaired"] else each["severity"]
        cells = (severity, each["check"], each["message"], each["next_step"] or "")
        output.say(f"| {' | '.join(map(escaped, cells))} |")


def _describe_sessions(stats: dict[str, Any]) -> str:
    skipped = f", {count(stats['bad_lines'], 'bad line')} skipped" if stats["bad_lines"] else ""
    return f"{count(stats['sessions'], 'session')}, {count(stats['messages'], 'message')}{skipped}"


def _size(number: int) -> str:
    return f"{number / 1e6:,.1f} MB" if number >= 1e6 else f"{number / 1e3:.1f} kB"
