"""The published system's curated pairs: each attack with defences to seek and to avoid."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from backline.football.arrays import Floats, Mask
from backline.football.episode import Episode, Outcome
from backline.tactics.signature import cosine

_PER_KIND = 3


class PairKind(StrEnum):
    SAME = "pos_same"
    RETRIEVED_SUCCESS = "pos_retrieved_success"
    HARD_FAILURE = "neg_hard_failure"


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
    eligible = {
        kind: np.array([episode.outcome is outcome for episode in episodes], dtype=np.bool_)
        for kind, outcome in (
            (PairKind.RETRIEVED_SUCCESS, Outcome.STOPPED_BY_DEFENSE),
            (PairKind.HARD_FAILURE, Outcome.SUCCESS),
        )
    }
    banks = {kind: np.flatnonzero(mask) for kind, mask in eligible.items()}
    pairs = []
    for row, episode in enumerate(episodes):
        pairs.append(Pair(episode.id, episode.id, PairKind.SAME))
        for kind, bank in banks.items():
            others = bank[attacks[bank] != attacks[row]]
            likeness = cosine(signatures[row : row + 1], signatures[others])[0]
            nearest = others[np.argsort(-likeness, kind="stable")[:_PER_KIND]]
            pairs += [Pair(episode.id, episodes[other].id, kind) for other in nearest]
    return pairs


def pair_masks(pairs: Sequence[Pair], episode_ids: Sequence[str]) -> tuple[Mask, Mask]:
    """[queries, candidates] among these episodes: the positives, and the hard failures."""
    row = {episode_id: row for row, episode_id in enumerate(episode_ids)}
    masks = np.zeros((2, len(row), len(row)), np.bool_)
    for pair in pairs:
        if pair.query in row:
            masks[int(pair.kind is PairKind.HARD_FAILURE), row[pair.query], row[pair.candidate]] = (
                True
            )
    return masks[0], masks[1]
