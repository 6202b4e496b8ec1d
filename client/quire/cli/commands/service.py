"""`quire service`."""

from typing import Annotated

import typer

from quire.autostart import running_pid
from quire.changes import Change
from quire.cli import output
from quire.cli.calls import require_person
from quire.cli.render import setup as render
from quire.service import install as installing
from quire_protocol.address import default_home

app = typer.Typer(
    name="service", help="Keep the daemon running under systemd or launchd.", no_args_is_help=True
)


@app.command()
def install(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the files.")] = False,
) -> None:
    """Install a user service for this QUIRE_HOME, and start it."""
    home = _own_home()
    _present(installing.changes(home) if dry_run else installing.install(home), dry_run)


@app.command()
def uninstall() -> None:
    """Stop the service and remove it. Commands then start the daemon on demand again."""
    changes = installing.uninstall(_own_home())
    _present(changes, dry_run=False)
    if not changes:
        output.note("No service is installed for this home.")


@app.command()
def status() -> None:
    """Say whether the service is installed, and how it is. Exits 1 if it is not installed."""
    home = default_home()
    found = installing.installed(home)
    result = {
        "installed": found is not None,
        "manager": found and found.manager,
        "path": found and str(found.path),
        "state": found and found.state(),
        "pid": running_pid(home),
        "home": home,
    }
    if found:
        output.present(result, lambda _: output.facts(result | {"installed": "yes"}))
        return
    output.present(result, lambda _: output.say("Not installed. The daemon starts on demand."))
    raise typer.Exit(1)


def _own_home() -> str:
    require_person("install or remove the service")
    return default_home()


def _present(changes: list[Change], dry_run: bool) -> None:
    files = [{"path": str(c.path), "action": c.action, "diff": c.diff()} for c in changes]
    output.present({"dry_run": dry_run, "files": files}, render.own_files)
