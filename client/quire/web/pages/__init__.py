"""One module for each part of the site. Each lists its `ROUTES`."""
