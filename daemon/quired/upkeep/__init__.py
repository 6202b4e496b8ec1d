"""Status, synchronisation, diagnosis and clean-up, across all subjects."""
