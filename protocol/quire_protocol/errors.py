"""The one exception that crosses the socket, and its stable codes."""

from __future__ import annotations

# Each stable code, with the JSON-RPC number that it travels under.
CODES = {
    "invalid_json": -32700,
    "invalid_request": -32602,
    "unknown_operation": -32601,
    "internal_error": -32603,
    "unsupported_version": -32001,
    "input_too_large": -32002,
    "output_too_large": -32003,
    "path_denied": -32004,
    "scope_denied": -32005,
    "access_denied": -32006,
    "permission_denied": -32007,
    "not_found": -32008,
    "not_initialized": -32009,
    "invalid_state": -32010,
    "invalid_record": -32011,
    "conflict": -32012,
    "secret_detected": -32013,
    "timeout": -32014,
    "unavailable": -32015,
}


class QuireError(Exception):
    """A failure that the caller may see. `message` names the cause and the next step."""

    def __init__(self, code: str, message: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.details = details

    def to_wire(self) -> dict[str, object]:
        """The `error` member of a JSON-RPC response."""
        data = {"code": self.code, **self.details}
        return {"code": CODES[self.code], "message": self.message, "data": data}
