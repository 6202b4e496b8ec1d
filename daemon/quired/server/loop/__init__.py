"""Everything that runs under trio."""
