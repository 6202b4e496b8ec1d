"""The command line. Each command mirrors one method."""
