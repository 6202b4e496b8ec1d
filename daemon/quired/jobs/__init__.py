"""Work that runs on a schedule, and the language model that it may ask."""
