"""`quire why`: the records and the sessions behind a file."""

from typing import Annotated, Any

import typer

from quire.cli import output
from quire.cli.calls import call
from quire.cli.citing import parse_place
from quire.cli.reports import STATE_COLOURS, local_time
from quire_protocol.places import place

app = typer.Typer()

_SHOWN_CHARACTERS = 300


@app.command()
def why(
    where: Annotated[str, typer.Argument(metavar="FILE[:LINE]")],
    limit: Annotated[int, typer.Option(min=1, max=200, help="The most changes to list.")] = 10,
) -> None:
    """List the records that cite a place, and the prompts that led agents to change it."""
    file, lines = parse_place(where)
    if lines and lines[0] != lines[1]:
        raise output.usage_error("Give one line, or none for the whole file.")
    output.present(call("v1.why", file=file, line=lines and lines[0], limit=limit), _print)


def _print(why: dict[str, Any]) -> None:
    subject = why["file"] + (f":{why['line']}" if why["line"] else "")
    if not (why["records"] or why["sessions"]):
        output.note(f"No record cites {subject}, and no indexed session has edited that file.")
    if why["records"]:
        output.say((f"Records that cite {subject}", "bold"))
    for record in why["records"]:
        check, state = record["check"], record["receipt_state"]
        cited = place(check["present_file"] or check["file"], check["present_lines"])
        output.say(
            (f"  {record['id'][-8:]}  ", "dim"),
            record["title"],
            (f"  {state}", STATE_COLOURS[state]),
            (f"  {'watches ' * check['watched']}{cited}", "dim"),
            ("  untrusted" * record["untrusted"], "yellow"),
        )
        if record["body"]:
            output.say(f"    {_shortened(record['body'])}")
    if why["sessions"]:
        output.say("\n" * bool(why["records"]), (f"Sessions that changed {why['file']}", "bold"))
    for change in why["sessions"]:
        facts = [local_time(change["timestamp"]), change["provider"], change["branch"]]
        facts.append(output.count(change["edits"], "edit"))
        wrote = "  touched this line" * change["wrote_line"]
        output.say(f"  {'  '.join(filter(None, facts))}", (wrote, "green"))
        output.say(("    > ", "cyan"), _shortened(change["prompt"] or "(no prompt is recorded)"))
        output.say((f"    quire show {change['prompt_id'] or change['message_id']}", "dim"))
    if why["omitted"]:
        output.note(f"{why['omitted']:,} more. Raise --limit to see them.")


def _shortened(text: str) -> str:
    text = output.one_line(text)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
