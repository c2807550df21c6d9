"""Graphs, layers, models, their training and their weights."""
