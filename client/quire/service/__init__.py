"""Running the daemon under the system's service manager."""
