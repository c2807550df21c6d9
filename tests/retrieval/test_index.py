import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from backline.retrieval import index as indexing
from backline.retrieval.index import Index
from tests.windows import seeds

VECTORS = np.random.default_rng(0).normal(size=(3000, 8)).astype(np.float32)


@pytest.fixture(scope="module", params=["flat", "lists"])
def index(request):
    built = Index()
    built.add(VECTORS)
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "lists":
            patch.setattr(indexing, "EXACT_UP_TO", 1000)
            patch.setattr(indexing, "_PROBED_VECTORS", 100)
        built.fit_to_size()
        assert hasattr(built.vectors, "nlist") == (request.param == "lists")
        yield built


@given(seeds, st.sampled_from([0, 0.002, 0.05, 1]), st.integers(1, 200))
def test_a_filtered_search_returns_all_that_it_can_and_nothing_else(index, seed, share, count):
    rng = np.random.default_rng(seed)
    allowed, queries = rng.random(len(VECTORS)) < share, VECTORS[rng.integers(3000, size=2)] + 0.01
    for query, apart, found in zip(queries, *index.nearest(queries, count, allowed), strict=True):
        assert len(set(found)) == len(found) == min(count, allowed.sum())
        assert allowed[found].all()
        np.testing.assert_allclose(apart, cdist([query], VECTORS[found])[0], atol=0.01)
        assert (np.diff(apart) >= 0).all()
        if share == 1:
            assert apart[0] < 0.05
