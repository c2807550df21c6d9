"""Who has the ball, and whether it is in play, from positions alone."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from backline.football.arrays import Floats, Mask, runs
from backline.football.match import BALL, HZ, NOBODY, Match, Side
from backline.ingest.kicks import ball_speed

_REACH_M = 1.5
_OVERHEAD_M = 2.5
_SWITCH_COST = 4.0  # frames of undisputed contact that it takes to win the ball
_OUT_M = 0.5
_MAX_UNSEEN_FRAMES = 3 * HZ
_STILL_MPS = 0.7
_PLACED_FRAMES = 3 * HZ
_FETCH_FRAMES = 8 * HZ
_FETCH_MPS = 8.0


def inferred(match: Match) -> Match:
    """The same match with `possession` and `in_play` inferred, whatever the vendor's flags say."""
    in_play = infer_in_play(match)
    return replace(match, in_play=in_play, possession=infer_possession(match, in_play))


def infer_in_play(match: Match) -> Mask:
    """Play stops while the ball is off the pitch, lies still, or is long out of sight."""
    seen, speed = match.present[:, BALL], ball_speed(match)
    half_m = np.array([match.info.length_m, match.info.width_m]) / 2
    out = seen & (np.abs(match.xy_m[:, BALL]) > half_m + _OUT_M).any(axis=1)
    dead = out | _lasting(~seen, _MAX_UNSEEN_FRAMES) | _lasting(speed < _STILL_MPS, _PLACED_FRAMES)
    for start, stop in runs(~dead).tolist():
        # Between two stoppages, a ball that moves briefly and gently is being fetched.
        between = start > 0 and stop < len(dead)
        if between and stop - start < _FETCH_FRAMES and not (speed[start:stop] > _FETCH_MPS).any():
            dead[start:stop] = True
    return ~dead if seen.any() else seen.copy()


def infer_possession(match: Match, in_play: Mask) -> NDArray[np.int8]:
    """A side has the ball from its first touch until the other side's, if that one holds it."""
    home, away = (_contact(match, side) for side in Side)
    touched = np.maximum(home, away) > np.exp(-1)
    possession = np.full(len(in_play), NOBODY, np.int8)
    for period in match.periods:
        for start, stop in (runs(in_play[period.start : period.stop]) + period.start).tolist():
            touches = start + np.flatnonzero(touched[start:stop])
            if len(touches):
                latest = np.searchsorted(touches, np.arange(start, stop), side="right") - 1
                possession[start:stop] = _owners(away[touches] - home[touches])[latest.clip(0)]
    return possession


def _contact(match: Match, side: Side) -> Floats:
    """Per frame, from 0 to 1: how surely one of this side's players is at the ball."""
    apart = match.xy_m[:, side.slots] - match.xy_m[:, BALL, None]
    squared = np.where(match.present[:, side.slots], apart[..., 0] ** 2 + apart[..., 1] ** 2, 1e4)
    playable = match.present[:, BALL] & ~(match.ball_z_m > _OVERHEAD_M)
    return np.asarray(np.exp(-squared.min(axis=1) / _REACH_M**2) * playable)


def _owners(for_away: Floats) -> NDArray[np.int8]:
    """The sides that best explain the touches when each change costs something (Viterbi)."""
    lead, leads = 0.0, []
    for evidence in for_away.tolist():
        lead = min(max(lead, -_SWITCH_COST), _SWITCH_COST) + evidence
        leads.append(lead)
    away, owners = lead > 0, []
    for lead in reversed(leads):
        away = lead > 0 if abs(lead) > _SWITCH_COST else away
        owners.append(away)
    return np.array(owners[::-1], np.int8)


def _lasting(mask: Mask, frames: int) -> Mask:
    kept = np.zeros_like(mask)
    for start, stop in runs(mask).tolist():
        kept[start:stop] = stop - start >= frames
    return kept
