import pytest
from numpy.testing import assert_allclose

from backline.football.errors import InputError
from backline.football.match import BALL
from backline.football.window import ANCHOR_STEP
from backline.retrieval.sketch import read_sketch, sketch_window


def test_a_path_is_run_at_an_even_pace_up_to_the_anchor():
    window = sketch_window({"ball": [[0, 0], [4, 0], [4, 16]], "attackers": [[30, 5]]})
    assert_allclose(window.xy_m[0, [0, 2, 5, ANCHOR_STEP], BALL], [[0, 0], [4, 0], [4, 6], [4, 16]])
    assert_allclose(window.xy_m[0, [0, ANCHOR_STEP], 1], [[30, 5]] * 2)
    assert window.present[0].sum(axis=1).tolist() == [2] * 11 + [0] * 4


def test_points_may_carry_their_own_times():
    window = sketch_window({"ball": [[0, 0, -1], [30, 0, 2]]})
    assert window.present[0, :, BALL].tolist() == [False] * 8 + [True] * 7
    assert_allclose(window.xy_m[0, ANCHOR_STEP, BALL], [10, 0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "needs a ball"),
        ('{"ball": []}', "not a list of"),
        ('{"ball": [[1, "x"]]}', "not a list of"),
        ('{"ball": [[1, NaN]]}', "not a list of"),
        ('{"ball": [[100, 60]]}', "leaves the pitch"),
        ('{"ball": [[1, 1, 0], [2, 2, -1]]}', "must rise"),
        ('{"ball": [[1, 1]], "attacker": []}', "not 'attacker'"),
    ],
)
def test_a_bad_sketch_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "sketch.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_sketch(tmp_path / "sketch.json")
