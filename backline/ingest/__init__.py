"""Vendors' files in, `Match` out."""
