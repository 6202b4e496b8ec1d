"""Receipts: what a record cites, and whether the code still agrees with it."""
