import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from backline.football.match import BALL
from backline.football.window import ANCHOR_STEP, ATTACKERS, DEFENDERS, Windows
from backline.tactics.facts import mirror_facts, named_facts
from backline.tactics.signature import ATTACK_VIEW, DEFENCE_VIEW, DEFENDERS_ONLY, signature
from tests.windows import random_windows, reordered, seeds, with_other

OPEN_PLAY = np.zeros(4, np.bool_)


def test_facts_of_a_scene_worked_out_by_hand():
    windows = random_windows(0, 1, hidden=0)
    windows.xy_m[0, :, BALL] = np.linspace([20, 0], [34, 0], 15)
    windows.xy_m[0, :, 11] = [52, 0]
    windows.xy_m[0, :, 12:22] = [[40, y] for y in (-12, -4, 4, 12)] + [
        [27, y] for y in range(4, 10)
    ]
    (facts,) = named_facts(windows, OPEN_PLAY[:1])
    expected = {"ball_x_m": 30, "ball_progress_m": 10, "ball_to_goal_m": 22.5, "pressure_m": 5}
    expected |= {"line_height_m": 12.5, "defence_width_m": 24, "defence_depth_m": 13}
    expected |= {"defenders_in_box": 4, "defenders_goal_side": 4, "defenders_near_ball": 1}
    assert {name: facts[name] for name in expected} == expected


@given(seeds)
def test_facts_follow_a_mirror_and_ignore_the_order_of_players(seed):
    windows = random_windows(seed)
    mirrored = named_facts(windows.mirrored(), OPEN_PLAY)
    assert mirrored == [mirror_facts(facts) for facts in named_facts(windows, OPEN_PLAY)]
    assert_allclose(signature(reordered(windows, seed)), signature(windows), atol=1e-4)


@given(seeds)
def test_facts_of_open_play_read_nothing_after_the_anchor(seed):
    windows, other = random_windows(seed, hidden=0.5), random_windows(seed + 1)
    after = (np.arange(15) > ANCHOR_STEP)[:, None]
    changed = Windows(
        np.where(after[..., None], other.xy_m, windows.xy_m),
        np.where(after, other.present, windows.present),
    )
    assert named_facts(changed, OPEN_PLAY) == named_facts(windows, OPEN_PLAY)


@pytest.mark.parametrize(
    ("view", "hidden"),
    [(ATTACK_VIEW, DEFENDERS), (DEFENCE_VIEW, ATTACKERS), (DEFENDERS_ONLY, [*range(11), BALL])],
)
def test_a_view_of_the_signature_reads_only_its_own_nodes(view, hidden):
    windows = random_windows(0)
    changed = with_other(windows, random_windows(1), hidden)
    assert_array_equal(signature(changed, view), signature(windows, view))


def test_a_team_mostly_out_of_view_has_no_shape():
    (facts,) = named_facts(random_windows(0, 1, hidden=0).without(slice(12, 17)), OPEN_PLAY[:1])
    assert facts["line_height_m"] is facts["defenders_goal_side"] is None
    assert facts["attack_width_m"] > 0
