"""The library on disk: SQL as the source of truth, and the files that it names."""
