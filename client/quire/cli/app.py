"""The root command. It imports only the module of the command that was asked for."""

import importlib
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from quire.cli import help, output
from quire.cli.options import with_shared_options
from quire_protocol import VERSION

# For each topic of the help: modules of `quire.cli.commands`, and the commands in each.
COMMANDS = {
    "Recall": {"search": "search", "recall": "context show", "brief": "brief recap", "why": "why"},
    "Records": {
        "records": "add edit list supersede archive restore forget",
        "history": "log expire",
    },
    "Review": {
        "review": "propose inbox approve reject audit",
        "capture": "extract",
        "jobs": "synthesize jobs",
        "usage": "feedback health",
    },
    "Trust": {"receipts": "verify stale explain recheck", "timeline": "timeline"},
    "Graph and sessions": {"graph": "graph", "sessions": "sessions", "mistakes": "mistakes"},
    "Store": {
        "store": "init root status sync watch reindex doctor gc model",
        "archives": "export verify-export import",
        "backup": "backup",
        "remote": "remote",
    },
    "Integration": {
        "setup": "setup skill",
        "agents": "mcp hook",
        "protocol": "invoke schema",
        "lsp": "lsp",
        "ui": "ui",
        "daemon": "daemon",
        "service": "service",
        "completions": "completions",
        "evaluate": "evaluate",
        "demo": "demo",
        "help": "help",
    },
}
_PLACES = {
    name: module
    for modules in COMMANDS.values()
    for module, names in modules.items()
    for name in names.split()
}


class LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(_PLACES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _PLACES:
            from difflib import get_close_matches

            if not ctx.resilient_parsing and (close := get_close_matches(cmd_name, _PLACES, 1)):
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {close[0]!r}?")
            return None
        module = importlib.import_module(f"quire.cli.commands.{_PLACES[cmd_name]}")
        group = typer.main.get_group(module.app)
        command: Any = group if group.name == cmd_name else group.commands[cmd_name]
        if cmd_name in help.EVERYDAY:
            command.epilog = f"Example: {help.EVERYDAY[cmd_name][1]}"
        return with_shared_options(command)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        help.overview({topic: " ".join(each.values()).split() for topic, each in COMMANDS.items()})


app = typer.Typer(
    cls=LazyGroup, add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}
)


def _print_version(wanted: bool) -> None:
    if wanted:
        output.say(f"quire {VERSION}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def quire(
    ctx: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """The memory that all of your coding agents share."""
    if ctx.invoked_subcommand is None:
        from quire.cli.render.standing import standing
        from quire.cli.standing import survey

        output.present(survey(), standing)


def root_command() -> Any:
    return with_shared_options(typer.main.get_command(app))


def run() -> None:
    typer.core.HAS_RICH = False  # its boxes leave a quarter of the width for the text
    output.reporting_failure(lambda: root_command().main(prog_name="quire"))
