"""The published system's curated pairs: each attack with defences to seek and to avoid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from backline.football.arrays import Floats, Mask
from backline.football.episode import Episode, Outcome
from backline.tactics.signature import cosine

_PER_KIND = 3
_ROWS_AT_ONCE = 256


class PairKind(StrEnum):
    SAME = "pos_same"
    RETRIEVED_SUCCESS = "pos_retrieved_success"
    HARD_FAILURE = "neg_hard_failure"


_OUTCOMES = {
    PairKind.RETRIEVED_SUCCESS: Outcome.STOPPED_BY_DEFENSE,
    PairKind.HARD_FAILURE: Outcome.SUCCESS,
}


@dataclass(frozen=True, slots=True)
class Pair:
    query: str  # episode ids
    candidate: str
    kind: PairKind


def mine_pairs(episodes: Sequence[Episode], signatures: Floats) -> list[Pair]:
    """Pairs among the episodes of ONE split, so that none can cross to another.

    Besides its own defence, an attack gets the nearest defences by signature that stopped another
    possession, and the nearest that conceded.
    """
    attacks = np.unique([episode.attack for episode in episodes], return_inverse=True)[1]
    pairs = [Pair(episode.id, episode.id, PairKind.SAME) for episode in episodes]
    for kind, outcome in _OUTCOMES.items():
        bank = np.flatnonzero([episode.outcome is outcome for episode in episodes])
        for first in range(0, len(episodes) if len(bank) else 0, _ROWS_AT_ONCE):
            some = slice(first, first + _ROWS_AT_ONCE)
            likeness = cosine(signatures[some], signatures[bank])
            likeness[attacks[some, None] == attacks[bank]] = -np.inf
            pairs += [
                Pair(episodes[first + row].id, episodes[bank[column]].id, kind)
                for row, column in _likest(likeness)
            ]
    return pairs


def _likest(likeness: Floats) -> Iterator[tuple[int, int]]:
    """The row and column of each row's few greatest finite values, which are struck out."""
    rows = np.arange(len(likeness))
    for _ in range(_PER_KIND):
        best = likeness.argmax(axis=1)
        found = np.isfinite(likeness[rows, best])
        yield from zip(rows[found].tolist(), best[found].tolist(), strict=True)
        likeness[rows, best] = -np.inf


def pair_masks(pairs: Sequence[Pair], episode_ids: Sequence[str]) -> tuple[Mask, Mask]:
    """[queries, candidates] among these episodes: the positives, and the hard failures."""
    row = {episode_id: row for row, episode_id in enumerate(episode_ids)}
    masks = np.zeros((2, len(row), len(row)), np.bool_)
    for pair in pairs:
        if pair.query in row:
            failure = int(pair.kind is PairKind.HARD_FAILURE)
            masks[failure, row[pair.query], row[pair.candidate]] = True
    return masks[0], masks[1]
