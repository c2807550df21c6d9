from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import ttest_ind

from backline.football.episode import Detail
from backline.retrieval.contrast import contrast


def attacks(template, detail, heights_m):
    return [
        replace(template, detail=detail, facts=template.facts | {"line_height_m": height_m})
        for height_m in heights_m
    ]


def test_the_interval_is_welchs_and_a_small_group_tells_nothing(library):
    template, rng = library.episodes()[0], np.random.default_rng(0)
    high, low = rng.normal(20, 5, 15), rng.normal(12, 2, 40)
    shots, stops = attacks(template, Detail.SHOT, high), attacks(template, Detail.TURNOVER, low)
    found = contrast(shots + stops, 10).differences[0]
    expected = ttest_ind(high, low, equal_var=False).confidence_interval()
    assert (found.fact, found.possessions) == ("line_height_m", (15, 40))
    assert_allclose([found.low, found.high], expected, atol=0.01)

    thin = contrast(shots[1:] + stops, 10)
    assert not thin.differences
    assert "cannot tell" in thin.sentences[0]
