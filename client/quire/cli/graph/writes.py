"""The commands that change entities, observations, truths and relations."""

from typing import Annotated, Any

import typer

from quire.cli import output
from quire.cli.calls import call
from quire.cli.graph.conventions import Name, Names, confirm, entities, grouped, several

app = typer.Typer()

Triples = Annotated[list[str], typer.Argument(metavar="FROM TO TYPE...")]
Key = Annotated[str, typer.Argument(metavar="KEY")]
ById = Annotated[
    bool, typer.Option("--id", help="Name the observation by its id: see `show --with-ids`.")
]


@app.command()
def new(
    pairs: Annotated[list[str], typer.Argument(metavar="NAME TYPE...")],
    obs: Annotated[
        list[str] | None, typer.Option(help="An observation for each new entity. Repeatable.")
    ] = None,
) -> None:
    """Create entities. A name that exists is left as it is."""
    wanted = grouped(pairs, "name", "entityType", usage="pairs of NAME TYPE")
    result = call("v1.graph.new", entities=[each | {"observations": obs or []} for each in wanted])
    existing = result.get("existing", [])
    created = [each["name"] for each in result["entities"] if each["name"] not in existing]
    outcomes = {
        "created": created,
        "there already, and left unchanged": existing,
        "now hiding a global one": result.get("hiding"),
    }
    confirm(
        result, " ".join(f"{entities(names)} {was}." for was, names in outcomes.items() if names)
    )


@app.command()
def obs(name: Name, contents: Annotated[list[str], typer.Argument(metavar="CONTENT...")]) -> None:
    """Append observations to an entity."""
    result = call("v1.graph.obs", name=name, contents=contents)
    confirm(result, f"{several(len(contents), 'observation')} added.")


@app.command()
def link(triples: Triples) -> None:
    """Relate entities. An end may be a record's id, file:PATH, function:NAME or error:NAME."""
    relations = _relations(triples)
    result = call("v1.graph.link", relations=relations)
    confirm(result, f"{several(len(relations), 'relation')} created.")


@app.command()
def truth(name: Name, key: Key, value: Annotated[str, typer.Argument(metavar="VALUE")]) -> None:
    """Set a truth. `history` keeps the value that it replaces."""
    confirm(call("v1.graph.truth", name=name, key=key, value=value), f"Truth '{key}' set.")


@app.command()
def rm_truth(name: Name, key: Key) -> None:
    """Remove a truth."""
    confirm(call("v1.graph.rm_truth", name=name, key=key), f"Truth '{key}' removed.")


@app.command()
def update_obs(
    name: Name,
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    by_id: ById = False,
) -> None:
    """Replace an observation, in its place."""
    which = {"id": _number(old)} if by_id else {"old": old}
    confirm(call("v1.graph.update_obs", name=name, new=new, **which), "Observation updated.")


@app.command()
def rm_obs(
    name: Name,
    content: Annotated[str, typer.Argument(metavar="CONTENT")],
    prefix: Annotated[bool, typer.Option("--prefix", help="All that start with CONTENT.")] = False,
    by_id: ById = False,
) -> None:
    """Remove observations."""
    which = {"id": _number(content)} if by_id else {"content": content}
    result = call("v1.graph.rm_obs", name=name, prefix=prefix, **which)
    confirm(result, "Observations removed." if prefix else "Observation removed.")


@app.command()
def unlink(triples: Triples) -> None:
    """Remove relations."""
    relations = _relations(triples)
    result = call("v1.graph.unlink", relations=relations)
    confirm(result, f"{several(len(relations), 'relation')} removed.")


@app.command()
def rm(names: Names) -> None:
    """Remove entities, with their observations and relations."""
    result = call("v1.graph.rm", names=names)
    confirm(result, f"{entities(result['deleted'])} deleted.")


@app.command()
def erase_history(names: Names) -> None:
    """Destroy all that was removed or replaced under these names, for good."""
    result = call("v1.graph.erase_history", names=names)
    erased = output.count(result["erased"], "former item")
    confirm(result, f"Erased {erased}. Backups and exports keep their copies.")


def _relations(triples: list[str]) -> list[dict[str, Any]]:
    return grouped(triples, "from", "to", "relationType", usage="triples of FROM TO TYPE")


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise output.usage_error(f"--id takes a number, not {text!r}. See `show --with-ids`.")
    return int(text)
