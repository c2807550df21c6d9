"""The index, its filters and the search."""
