"""Lines of JSON, within limits. No I/O."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from quire_protocol import limits
from quire_protocol.errors import QuireError
from quired.core.text import map_texts, well_formed


class LineBuffer:
    """Cuts a stream of bytes into requests."""

    def __init__(self) -> None:
        self._pending = bytearray()

    def feed(self, data: bytes) -> Iterator[bytes]:
        *ends, rest = data.split(b"\n")
        for end in ends:
            self._keep(end)
            line = bytes(self._pending)
            self._pending.clear()
            if line.strip():
                yield line
        self._keep(rest)

    def _keep(self, data: bytes) -> None:
        self._pending += data
        if len(self._pending) > limits.REQUEST_BYTES:
            raise QuireError(
                "input_too_large", f"A request may have {limits.REQUEST_BYTES:,} bytes at most."
            )


def parse_request(line: bytes) -> Any:
    request = parse_json(line)
    if isinstance(request, list) and len(request) > limits.BATCH_REQUESTS:
        raise QuireError(
            "input_too_large", f"A batch may have {limits.BATCH_REQUESTS} requests at most."
        )
    return request


def parse_json(text: bytes | str) -> Any:
    """Parse a caller's JSON, with half surrogate pairs, which SQLite cannot store, replaced."""
    try:
        # The hook is Python code, so other threads get their turn during a long parse.
        value = json.loads(text, parse_constant=_refuse_constant, object_hook=lambda each: each)
        return map_texts(well_formed, value, limits.NESTING_DEPTH)
    except RecursionError:
        raise QuireError(
            "input_too_large", f"JSON may nest {limits.NESTING_DEPTH} levels deep at most."
        ) from None
    except ValueError as error:
        raise QuireError("invalid_json", f"The request is not JSON: {error}.") from None


def error_response(error: QuireError) -> bytes:
    """The answer to something that was not understood as a request, and so has no id."""
    return msgspec.json.encode({"jsonrpc": "2.0", "error": error.to_wire(), "id": None}) + b"\n"


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")
