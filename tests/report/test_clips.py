from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image, ImageSequence

from backline.football.answer import Result
from backline.football.match import BALL
from backline.report.clips import CLIP_TIMES_S, clip_of
from tests.llm.plays import answer_of

ANCHOR = int(np.abs(CLIP_TIMES_S).argmin())


@pytest.fixture
def goal(library):
    return library.episodes(match="1", anchor="goal")[0]


def test_a_mirrored_result_is_drawn_mirrored(library, goal):
    mirrored = Result.of(goal, score=1.0, distance_m=1.0, mirrored=True)
    straight, flipped = (clip_of(library.match("1"), e).track for e in (goal, mirrored))
    assert straight.xy_m[ANCHOR, BALL, 1] == pytest.approx(goal.facts["ball_y_m"], abs=0.06)
    assert_allclose(flipped.xy_m, straight.xy_m * [1, -1])


def test_a_player_lost_from_sight_fades_where_he_stood(library, goal):
    match = library.match("1")
    frame, slot = match.frame_at(goal.period, goal.time_s), goal.attacking_side.slots.start + 3
    match.present[frame + 1 :, slot] = match.present[: frame - 20, slot] = False
    track = clip_of(match, goal).track
    assert track.opacity[[0, ANCHOR, ANCHOR + 4, ANCHOR + 9], 3] == pytest.approx([0, 1, 0.5, 0])
    assert_allclose(track.xy_m[ANCHOR + 4, 3], track.xy_m[ANCHOR, 3])
    assert track.shirts[3] == 4


def test_shapes_are_compared_only_between_teams_in_view(library, goal):
    match = library.match("1")
    facts = goal.facts | {"defence_width_m": goal.facts["defence_width_m"] + 6}
    query, other = clip_of(match, goal), replace(goal, facts=facts)
    assert clip_of(match, other).differences(query) == ["6 m wider"]
    match.present[:, goal.attacking_side.other.slots][:, 1:4] = False
    assert clip_of(match, other).differences(query) == []


@pytest.mark.parametrize(
    ("line_m", "tags", "said"),
    [(7.4, ["Line 5 m higher"], "(7 m against 2 m)"), (4.0, [], "were much like")],
)
def test_tags_agree_with_the_rationale(library, goal, line_m, tags, said):
    query, other = (replace(goal, facts=goal.facts | {"line_height_m": m}) for m in (1.6, line_m))
    reel = library.reel(library.explain(answer_of(query, other), use_model=False))
    assert reel.clips[0].differences(reel.query) == tags
    assert said in reel.clips[0].text


def test_pictures_show_both_teams_and_the_gif_runs_at_real_speed(run, goal, tmp_path):
    run("picture", goal.id, "--png", tmp_path / "a.png", "--gif", tmp_path / "a.gif")
    colours = {
        colour for _, colour in Image.open(tmp_path / "a.png").convert("RGB").getcolors(10**6)
    }
    assert {(0xF0, 0xA0, 0x20), (0x00, 0x72, 0xB2)} <= colours
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [
            (np.array(f.convert("L")), f.info["duration"]) for f in ImageSequence.Iterator(gif)
        ]
    assert sum(ms for _, ms in frames) == 15_000 + 1_200  # and the pause on the key moment
    pitch = slice(0, -len(frames[0][0]) // 10)
    assert (frames[0][0][pitch] != frames[40][0][pitch]).mean() > 0.005


def test_a_picture_of_too_many_clips_is_refused(run, goal, tmp_path):
    arguments = ("find", goal.id, "-k", 12, "--outcome", "any", "--png", tmp_path / "a.png")
    assert "holds 12 clips, not 13" in run(*arguments, status=1).stderr
