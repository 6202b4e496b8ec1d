"""JSON without `import json`, which loads `re` and so takes as long as Python does to start.

This drives the same C scanner and encoder that `json` itself uses.
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


_scan = _json.make_scanner(_Defaults)  # type: ignore[arg-type]
_quote = _json.encode_basestring_ascii
_encode = _json.make_encoder(None, str, _quote, None, ":", ",", False, False, False)


def encode(value: object) -> bytes:
    """One line of JSON. A value that JSON lacks, such as a path, is sent as its text."""
    return "".join(_encode(value, 0)).encode() + b"\n"


def decode(data: bytes) -> Any:
    try:
        return _scan(data.decode().strip(), 0)[0]
    except (StopIteration, SystemError):
        # The scanner can only word its complaint once `json` is loaded.
        import json

        return json.loads(data)
