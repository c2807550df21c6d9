"""Phases of play: the rules, and what a model is shown of each second."""
