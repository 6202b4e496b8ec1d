"""Quire's clients. They know an address and a message format, and nothing of the work."""
