import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import ttest_ind

from backline.retrieval.contrast import FACTS, contrast


def compared(with_shot, without):
    values = np.r_[with_shot, without]
    return contrast(dict.fromkeys(FACTS, values), np.arange(len(values)) < len(with_shot), 10)


def test_the_interval_is_welchs_and_a_small_group_tells_nothing():
    rng = np.random.default_rng(0)
    high, low = rng.normal(20, 5, 15), rng.normal(12, 2, 40)
    found = compared(high, np.r_[low, np.nan]).differences[0]
    expected = ttest_ind(high, low, equal_var=False).confidence_interval()
    assert (found.fact, found.possessions) == ("line_height_m", (15, 40))
    assert_allclose([found.low, found.high], expected, atol=0.01)

    thin = compared(high[1:], low)
    assert not thin.differences
    assert "cannot tell" in thin.sentences[0]
