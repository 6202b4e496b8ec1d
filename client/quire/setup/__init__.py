"""Registering Quire with coding agents and editors."""
