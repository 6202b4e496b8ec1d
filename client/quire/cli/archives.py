"""`quire export`, `verify-export` and `import`."""

import json
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import typer

from quire.cli import output
from quire.cli.calls import call
from quire.cli.records import print_problems

app = typer.Typer()

_NOUNS = {
    "records": "record",
    "notes": "note",
    "entities": "entity",
    "observations": "observation",
    "truths": "truth",
    "relations": "relation",
}


Format = Literal[
    "quire",
    "asobi",
    "stormbuffer",
    "soba",
    "ai-assist",
    "obelisk",
    "mcp-memory",
    "basic-memory",
    "claude-code",
]
OnScope = Literal["fail", "skip", "remap"]
OnId = Literal["fail", "skip", "overwrite", "remap"]
OnExisting = Literal["fail", "skip", "overwrite"]


@app.command()
def export(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A new file, or - for stdout.")] = "-",
    to: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="The same as PATH.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that is there.")] = False,
) -> None:
    """Write the selected store as one JSON archive: records, notes and graph, with their past."""
    path = to or path
    target = None if path == "-" else os.path.abspath(path)
    written = call("v1.archives.export", path=target, force=force)
    if target:
        output.present(written, lambda _: output.say(f"Exported {_list(written['contents'])}."))
    else:
        output.print_json(json.loads(written["text"]))
    print_problems(written["problems"])


@app.command("verify-export")
def verify_export(
    path: Annotated[str, typer.Argument(metavar="PATH", help="An archive, or - for stdin.")],
) -> None:
    """Check an archive without importing it."""
    with _reachable(path) as source:
        found = call("v1.archives.verify", path=source)
    summary = f"A sound archive of {found['source_scope']}, with {_list(found['contents'])}."
    output.present(found, lambda _: output.say(summary))


@app.command("import")
def import_(
    path: Annotated[
        str | None,
        typer.Argument(metavar="PATH", help="An archive, another tool's store, or - for stdin."),
    ] = None,
    source_format: Annotated[
        Format | None, typer.Option("--from", help="What it is, if that is not recognised.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show each destination and collision.")
    ] = False,
    detect: Annotated[
        bool, typer.Option("--detect", help="List other tools' stores on this machine.")
    ] = False,
    on_scope: Annotated[OnScope | None, typer.Option(help="For another scope's archive.")] = None,
    on_id: Annotated[OnId | None, typer.Option(help="For the same id with other content.")] = None,
    on_existing: Annotated[
        OnExisting | None, typer.Option(help="For a record that is already here.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Of times that name none. Default: yours.")
    ] = None,
) -> None:
    """Take an archive, or another tool's memory, into the selected store. All or nothing."""
    if detect == (path is not None):
        raise output.usage_error("Give either a PATH, or --detect to list what there is.")
    if path is None:
        from quire_protocol.methods.archives import STORE_VARIABLES

        environment = {name: os.environ[name] for name in STORE_VARIABLES if name in os.environ}
        output.present(call("v1.archives.detect", environment=environment), _print_stores)
        return
    with _reachable(path) as source:
        report = call(
            "v1.archives.import",
            path=source,
            format=source_format,
            dry_run=dry_run,
            on_scope=on_scope,
            on_id=on_id,
            on_existing=on_existing,
            timezone=timezone or _own_zone(),
        )
    output.present(report, _print_report)


@contextmanager
def _reachable(path: str) -> Iterator[str]:
    """A path at which the daemon can read this, even if it is a pipe of ours."""
    if path != "-" and not path.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/")):
        yield os.path.abspath(path)
        return
    with (
        sys.stdin.buffer if path == "-" else open(path, "rb") as pipe,
        tempfile.NamedTemporaryFile(prefix="piped-") as copy,
    ):
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        yield copy.name


def _own_zone() -> str | None:
    """The zone that `TZ` selects. Without it the system's applies, which the daemon knows."""
    import zoneinfo

    if (name := os.environ.get("TZ")) is None:
        return None
    name = name.removeprefix(":")
    return name if name in zoneinfo.available_timezones() else time.strftime("%z")


def _list(contents: dict[str, int]) -> str:
    parts = [
        f"{number:,} {_NOUNS.get(name, name) if number == 1 else name}"
        for name, number in contents.items()
        if number
    ]
    return ", ".join(parts) or "nothing"


def _print_report(report: dict[str, Any]) -> None:
    for each in report["placements"] if report["dry_run"] else ():
        action = each["action"] + (f" ({each['collision']})" if each["collision"] else "")
        output.row(action, each["target_id"][-8:], each["title"], each["destination"] or "")
    verb = "Would import" if report["dry_run"] else "Imported"
    store = "the global store" if report["scope"] == "global" else "this project"
    details = [f"{report[k]:,} {k}" for k in ("skipped", "overwritten", "remapped") if report[k]]
    output.say(
        f"{verb} {_list(report['added'])} from {report['format']} into {store}",
        f" ({', '.join(details)})." if details else ".",
    )
    for label, remarks in (("left out", report["left_out"]), ("warning", report["warnings"])):
        for remark in remarks:
            text = output.one_line(f"{remark['item']}: {remark['reason']}.")
            output.say((f"{label}: ", "yellow"), text)
    if report["obstacle"]:
        output.note(("would be refused: ", "red"), report["obstacle"])


def _print_stores(found: dict[str, Any]) -> None:
    for store in found["stores"]:
        path, project = shlex.quote(store["path"]), store["project"]
        command = f"quire --global import {path}"
        if project:
            command = f"cd {shlex.quote(project)} && quire import {path}"
        output.say(store["format"].ljust(14), command)
    if not found["stores"]:
        output.note("No other tool's store is in any of the usual places.")
