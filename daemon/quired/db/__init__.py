"""The SQLite files, their migrations, and the one thread that uses them."""
