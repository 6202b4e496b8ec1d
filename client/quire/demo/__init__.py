"""A small invented project, for `quire demo`."""
