"""The socket, JSON-RPC dispatch, and the supervision of workers."""
