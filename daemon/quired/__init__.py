"""The Quire daemon: the only program that opens Quire's databases."""
