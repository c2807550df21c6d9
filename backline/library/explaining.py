"""Rationales and reranking."""

from backline.library.searching import Searching


class Explaining(Searching):
    pass
