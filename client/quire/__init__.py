"""Quire's clients. They know an address and a message format, and nothing of the work."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quire.client import Quire, QuireError, Source
else:

    def __getattr__(name: str) -> object:
        # Every hook imports this package, and cannot afford to load the protocol's types.
        if name not in __all__:
            raise AttributeError(f"module 'quire' has no attribute {name!r}")
        from quire import client

        return getattr(client, name)


__all__ = ["Quire", "QuireError", "Source"]
