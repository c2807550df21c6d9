"""Exact distances, in metres, between windows.

Each of the query's players is matched with one of the candidate's so that the weighted mean gap
between their paths is least. A gap counts at most CAP_M, and a player missing from the candidate
counts exactly that, so hiding players never brings a candidate closer. The weights are the
query's alone, which lets a sketch of three players be compared with a full team.
"""

import numpy as np

from backline.football.arrays import Floats, Ints, Mask
from backline.football.match import BALL
from backline.football.window import OUTFIELD_ATTACKERS, OUTFIELD_DEFENDERS, Windows
from backline.tactics.assignment import FAR_M, LANES, matched_costs

CAP_M = 30.0
_BALL_SHARE = 0.5
_REACH_M = 20.0  # an attacker this much farther from the ball weighs 1/e as much
_BALL_ONLY = slice(BALL, BALL + 1)


def attack_distance(queries: Windows, bank: Windows) -> tuple[Floats, Mask]:
    """[queries, bank] for the nearer of each play and its mirror image, and which that is."""
    straight, mirrored = (attack_gap(queries, bank, sign) for sign in (1, -1))
    return np.minimum(straight, mirrored), mirrored < straight


def attack_gap(queries: Windows, bank: Windows, y_sign: int = 1) -> Floats:
    """[queries, bank]: the mean of the attackers' gap and the ball's."""
    present = queries.present[:, :, OUTFIELD_ATTACKERS]
    ball_seen = queries.present[:, :, _BALL_ONLY]
    offset = queries.xy_m[:, :, OUTFIELD_ATTACKERS] - queries.xy_m[:, :, _BALL_ONLY]
    together = present & ball_seen
    to_ball = (np.linalg.norm(offset, axis=-1) * together).sum(axis=1)
    to_ball = np.where(together.any(axis=1), to_ball / together.sum(axis=1).clip(1), _REACH_M)
    players = _normalised(np.exp(-to_ball / _REACH_M)[:, None] * present) * (1 - _BALL_SHARE)
    ball = _normalised(ball_seen.astype(np.float32)) * _BALL_SHARE
    # A query with only a ball, or none, is judged on what it has.
    total = (players.sum(axis=(1, 2)) + ball.sum(axis=(1, 2))).clip(1e-9)[:, None, None]
    pairs = _all_pairs(len(queries), len(bank), y_sign)
    return _gap(queries, bank, OUTFIELD_ATTACKERS, players / total, pairs) + _gap(
        queries, bank, _BALL_ONLY, ball / total, pairs
    )


def defence_gap(queries: Windows, bank: Windows, y_sign: int = 1) -> Floats:
    """[queries, bank]: how far the outfield defenders' paths are apart, all weighing the same."""
    weights = _normalised(queries.present[:, :, OUTFIELD_DEFENDERS].astype(np.float32))
    pairs = _all_pairs(len(queries), len(bank), y_sign)
    return _gap(queries, bank, OUTFIELD_DEFENDERS, weights, pairs)


def compile_now() -> None:
    """Fill Numba's cache, so that the first search after an install is as quick as any."""
    blank = np.zeros((1, 1, BALL + 1, 2), np.float32)
    nobody = Windows(blank, np.zeros(blank.shape[:3], np.bool_))
    attack_gap(nobody, nobody)


def _normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=(1, 2), keepdims=True).clip(1e-9))


def _all_pairs(queries: int, bank: int, y_sign: int) -> Ints:
    pairs = np.full((queries * bank, 3), y_sign, np.int32)
    pairs[:, :2] = np.indices((queries, bank)).reshape(2, -1).T
    return pairs


def _gap(queries: Windows, bank: Windows, slots: slice, weights: Floats, pairs: Ints) -> Floats:
    others = np.where(bank.present[:, :, slots, None], bank.xy_m[:, :, slots], np.float32(FAR_M))
    paths = _steps_last(queries.xy_m[:, :, slots])
    costs: Floats = matched_costs(paths, _steps_last(weights), _steps_last(others), pairs, CAP_M)
    return costs.reshape(len(queries), len(bank))


def _steps_last(values: Floats) -> Floats:
    moved = np.moveaxis(values, 1, -1)
    padded = np.zeros((*moved.shape[:-1], LANES), np.float32)
    padded[..., : moved.shape[-1]] = moved
    return padded
