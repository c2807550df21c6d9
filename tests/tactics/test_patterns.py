from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from backline.football.episode import Anchor, Detail, Episode
from backline.football.match import NODES, Side
from backline.football.window import SEARCH_TIMES_S, Windows
from backline.tactics.blocks import Stances, formation
from backline.tactics.patterns import ONE_OFFS, Attacks, patterns, route, threats, typical_first

FOUR_FOUR_TWO = np.array(
    [(x, y) for x in (30, 19) for y in (-18, -6, 6, 18)] + [(7, -6), (7, 6)], dtype=float
)


def attack(start, end, name="a", anchor=Anchor.OPEN_PLAY, detail=Detail.TURNOVER, setting=None):
    places = {"ball_start": start, "ball": end, "ball_end": end}
    facts = {
        f"{k}_{axis}_m": v for k, xy in places.items() for axis, v in zip("xy", xy, strict=True)
    }
    facts["ball_progress_m"] = end[0] - start[0]
    who = ("1", 1, 0.0, anchor, Side.HOME, "Reds", "Blues")
    return Episode(name, *who, detail, name, setting or Anchor.OPEN_PLAY, True, 0, facts=facts)


@pytest.mark.parametrize(
    ("start", "end", "name"),
    [
        ((45, 28), (44, 2), "Into the box from the left"),
        ((20, -28), (28, 2), "Inside from the right"),
        ((-10, 0), (30, -25), "Direct down the right"),
        ((25, 20), (35, 25), "Worked down the left"),
        ((20, 3), (40, -5), "Worked through the middle"),
    ],
)
def test_a_route_is_named_for_what_the_ball_did(start, end, name):
    assert route(attack(start, end)) == name


def test_a_possession_counts_once_and_a_corner_from_its_kick():
    kick = attack((52, 34), (52, 34), "a", Anchor.CORNER, Detail.GOAL, Anchor.CORNER)
    header = attack((52, 34), (47, 0), "a", Anchor.GOAL, Detail.GOAL, Anchor.CORNER)
    deep = attack((-30, 0), (-30, 0), "b", Anchor.FREE_KICK, Detail.SHOT, Anchor.FREE_KICK)
    shot = attack((20, 0), (35, 0), "b", Anchor.SHOT, Detail.SHOT)
    harmless = replace(deep, attack="c", detail=Detail.TURNOVER)
    assert threats([header, kick, deep, shot, harmless]) == [kick, shot]


def test_harm_comes_before_frequency_and_one_offs_come_last():
    wide = [attack((25, 20), (35, 25), f"w{n}") for n in range(6)]
    central = [attack((20, 0), (40, 0), f"c{n}", detail=Detail.SHOT) for n in range(3)]
    lucky = attack((-10, 0), (30, -25), "x", detail=Detail.GOAL)
    names = [pattern.name for pattern in patterns([*wide, lucky, *central])]
    assert names == ["Worked through the middle", "Worked down the left", ONE_OFFS]


@given(st.permutations([0.0, 2.0, 3.0, 4.0, 20.0]))
def test_the_typical_attack_is_the_one_nearest_the_others(shifts_m):
    xy_m = np.ones((5, len(SEARCH_TIMES_S), NODES, 2), np.float32)
    xy_m *= np.float32(shifts_m)[:, None, None, None]
    attacks = Attacks("", tuple(attack((0, 0), (0, 0), str(shift)) for shift in shifts_m))
    ordered = typical_first(attacks, Windows(xy_m, np.ones(xy_m.shape[:-1], bool))).episodes
    assert (ordered[0].id, ordered[-1].id) == ("3.0", "20.0")


@pytest.mark.parametrize("seed", range(3))
def test_a_formation_survives_swapped_and_unseen_players(seed):
    rng = np.random.default_rng(seed)
    moments = [rng.permutation(FOUR_FOUR_TWO) + rng.normal(0, 5, 2) for _ in range(200)]
    xy_m = np.array(moments) + rng.normal(0, 2.5, (200, 10, 2))
    xy_m[::2, 0] = np.nan
    gaps_m = cdist(FOUR_FOUR_TWO, formation(Stances(xy_m, np.empty((200, 3)))))
    assert gaps_m.min(axis=1).max() < 1.5
