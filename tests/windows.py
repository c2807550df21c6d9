"""Random windows, for tests of invariants."""

import numpy as np
from hypothesis import strategies as st

from backline.football.match import BALL, NODES
from backline.football.window import OUTFIELD_ATTACKERS, OUTFIELD_DEFENDERS, SEARCH_TIMES_S, Windows

seeds = st.integers(0, 2**31)


def random_windows(seed, count=4, hidden=0.15):
    rng = np.random.default_rng(seed)
    start = rng.uniform([-10, -28], [48, 28], (count, 1, NODES, 2))
    xy_m = start + rng.normal(0, 1, (count, len(SEARCH_TIMES_S), NODES, 2)).cumsum(axis=1)
    present = rng.random(xy_m.shape[:3]) >= hidden
    return Windows(xy_m.astype(np.float32), present).keeping(present)


def reordered(windows, seed):
    """The same play with each team's outfield players in other slots."""
    order = np.arange(BALL + 1)
    for team in (OUTFIELD_ATTACKERS, OUTFIELD_DEFENDERS):
        np.random.default_rng(seed).shuffle(order[team])
    return Windows(windows.xy_m[:, :, order], windows.present[:, :, order])


def with_other(windows, other, nodes):
    """`windows` with these nodes taken from `other`."""
    xy_m, present = windows.xy_m.copy(), windows.present.copy()
    xy_m[:, :, nodes], present[:, :, nodes] = other.xy_m[:, :, nodes], other.present[:, :, nodes]
    return Windows(xy_m, present)
