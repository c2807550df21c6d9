"""Labelling every second with a phase."""

from backline.library.searching import Searching


class Phases(Searching):
    pass
