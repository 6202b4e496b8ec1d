"""`quire jobs` and `quire synthesize`."""

from typing import Annotated, Any

import typer

from quire.cli import output
from quire.cli.calls import call
from quire_protocol.errors import QuireError

app = typer.Typer()
jobs = typer.Typer(help="The work that the daemon does on a schedule.", no_args_is_help=True)
app.add_typer(jobs, name="jobs")


@app.command()
def synthesize() -> None:
    """Snapshot reports and find advisory links now. `show` and `audit` list the links."""
    run("synthesize")


@jobs.command("list")
def list_jobs() -> None:
    """Show each job's schedule, next run and last outcome."""
    output.present(call("v1.jobs.list"), _print_jobs)


@jobs.command()
def run(name: Annotated[str, typer.Argument(help="A name from `quire jobs list`.")]) -> None:
    """Run a job now, and wait for it."""
    job = call("v1.jobs.run", name=name)
    if job["failed"]:
        raise QuireError("unavailable", job["outcome"])
    output.present(job, lambda _: output.say(job["outcome"]))


def _print_jobs(result: dict[str, Any]) -> None:
    for job in result["jobs"]:
        output.say((job["name"], "bold"), f"  {job['summary']}")
        output.facts(
            {
                "  schedule": job["schedule"],
                "  next run": job["next_run"] or "never",
                "  last run": job["last_run"] or "never",
                "  failed" if job["failed"] else "  outcome": job["outcome"],
            }
        )
