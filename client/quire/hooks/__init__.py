"""`quire hook EVENT`. It runs on every prompt, so these modules import next to nothing."""
