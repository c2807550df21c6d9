"""The search: a FAISS shortlist, re-scored by the exact attack distance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from backline.football.arrays import Floats, Ints, Mask
from backline.football.window import Windows
from backline.retrieval.index import Index
from backline.tactics.distance import attack_distance

SHORTLIST = 200


@dataclass(frozen=True, slots=True, eq=False)
class Hits:
    positions: Ints  # in the catalogue, nearest first
    distance_m: Floats
    mirrored: Mask


def search(
    index: Index,
    query: Windows,
    vectors: Floats,
    allowed: Mask,
    k: int,
    windows_at: Callable[[list[int]], Windows],
) -> Hits:
    """The `k` nearest allowed episodes, one per possession; fewer only if no more exist."""
    attacks = index.catalogue.columns["attack"]
    size = max(SHORTLIST, 5 * k // 2)
    while True:
        shortlist = index.nearest(vectors, size, allowed)
        if len(shortlist) < size or len(np.unique(attacks[shortlist])) >= k:
            break
        size *= 4
    distance_m, mirrored = attack_distance(query, windows_at(index.catalogue.rows(shortlist)))
    order = np.argsort(distance_m[0], kind="stable")
    best = order[first_of_each(attacks[shortlist[order]])][:k]
    return Hits(shortlist[best], distance_m[0, best], mirrored[0, best])


def first_of_each(attacks: Ints) -> Ints:
    """Where each possession first appears in a ranking."""
    return np.sort(np.unique(attacks, return_index=True)[1])
