"""Small scenes for the phase rules. Home attacks +x; away, which defends, has its goal at +x."""

import numpy as np

from backline.football.match import BALL, HZ, Match, MatchInfo, Period

LANES = np.array([-21, -7, 7, 21, -18, -6, 6, 18, -8, 8.0])


def lines(back, middle, front):
    """A 4-4-2's outfield players at these x."""
    return np.column_stack([np.repeat([back, middle, front], [4, 4, 2]), LANES]).astype(float)


def scene(defence, ball, seconds=12, attack=None, owner=0, running=(0, 0), ball_velocity=(0, 0)):
    """Away's outfield players start at `defence` and move at `running` m/s. `owner` is a side's
    code, -1 for a dead ball, or one of those for each frame."""
    time_s = np.arange(seconds * HZ)[:, None, None] / HZ
    xy_m = np.zeros((seconds * HZ, BALL + 1, 2), np.float32)
    xy_m[:, 0], xy_m[:, 11] = (-50, 0), (50, 0)
    xy_m[:, 1:11] = lines(-45, -44, -43) if attack is None else attack
    xy_m[:, 12:BALL] = defence + time_s * np.array(running)
    xy_m[:, BALL:] = np.array(ball) + time_s * np.array(ball_velocity)
    possession = np.broadcast_to(owner, len(xy_m)).astype(np.int8)
    return Match(
        info=MatchInfo("7", "scripted", "Reds", "Atlético Blues", 105, 68),
        periods=(Period(1, 0, len(xy_m)),),
        players=(),
        xy_m=xy_m,
        present=np.ones(xy_m.shape[:2], bool),
        occupant=np.tile(np.arange(BALL, dtype=np.int32), (len(xy_m), 1)),
        ball_z_m=np.zeros(len(xy_m), np.float32),
        in_play=possession >= 0,
        possession=possession,
        has_events=np.zeros(len(xy_m), bool),
    )


def won_at(second, seconds=12):
    """Home takes the ball from away."""
    return (np.arange(seconds * HZ) < second * HZ).astype(int)


def wandering(seed, seconds=40):
    """Everyone adrift, and the ball changing hands every eight seconds."""
    rng = np.random.default_rng(seed)
    owner = np.arange(seconds * HZ) // (8 * HZ) % 2
    match = scene(lines(30, 20, 10), (0, 0), seconds, lines(-20, -5, 12), owner)
    match.xy_m[:] += rng.normal(0, 0.15, match.xy_m.shape).cumsum(axis=0)
    return match
