"""The language server: records beside the code that they cite."""
