"""JSON schemas from the protocol's types, in the plain form that every host takes."""

from typing import Any

import msgspec

# Bounds, defaults and titles are left out: a model would pay for them in every conversation, and
# the daemon checks its input anyway.
_KEPT = ("type", "enum", "properties", "required", "items", "prefixItems")


def schema_of(kind: type) -> dict[str, Any]:
    """The schema of `kind`, with no references and no unions."""
    schema = msgspec.json.schema(kind)
    return _plain(schema, schema.pop("$defs", {}))


def narrowed(schema: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """An object's schema with just these properties. `sources.file` reaches into a list's items."""
    properties = {}
    for name in dict.fromkeys(each.partition(".")[0] for each in names):
        found = schema["properties"][name]
        if inner := [each.partition(".")[2] for each in names if each.startswith(f"{name}.")]:
            found = found | {"items": narrowed(found["items"], inner)}
        properties[name] = found
    return object_schema(
        properties, [each for each in schema.get("required", ()) if each in properties]
    )


def object_schema(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    schema = {"type": "object", "properties": properties}
    return schema | {"required": required} if required else schema


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        # Leaving a field out says the same as null, and of other alternatives one is enough.
        return _plain(
            next(each for each in schema["anyOf"] if each != {"type": "null"}), definitions
        )
    plain = {key: value for key, value in schema.items() if key in _KEPT}
    if "enum" in plain:
        return {"type": "string", "enum": plain["enum"]}
    if "properties" in plain:
        members = {name: _plain(each, definitions) for name, each in plain["properties"].items()}
        return object_schema(members, plain.get("required", []))
    if members := plain.pop("prefixItems", None):
        plain["items"] = members[0]
    if plain.get("items"):
        plain["items"] = _plain(plain["items"], definitions)
    return plain
