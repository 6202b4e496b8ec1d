"""The envelope of `quire invoke`."""

from typing import Any

from msgspec import Struct

from quire_protocol.method import Method, Params


class InvokeParams(Params):
    operation: str
    request: str
    """The JSON text of the request, unparsed."""


class Failure(Struct):
    code: str
    message: str


class Envelope(Struct, omit_defaults=True):
    version: int
    operation: str
    ok: bool
    result: Any = None
    error: Failure | None = None


INVOKE = Method("v1.invoke", InvokeParams, Envelope, "Run one operation as an agent.", agents=True)
