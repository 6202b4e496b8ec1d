"""Measurements, each beside its floor. Run one as `python -m benchmarks.NAME`."""
