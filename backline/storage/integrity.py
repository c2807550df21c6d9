"""Whether the arrays stored with each episode are whole."""

from collections import Counter

import numpy as np
from sqlalchemy import Connection, select

from backline.football.match import NODES
from backline.football.window import SEARCH_TIMES_S
from backline.storage.schema import episodes

_WINDOW_BYTES = len(SEARCH_TIMES_S) * NODES * 2 * 2


def damaged_episodes(connection: Connection) -> Counter[str]:
    """By match, the episodes whose window or vectors are misshapen or not finite."""
    columns = episodes.c["match", "search_window", "index_vector", "query_vectors"]
    by_size: Counter[tuple[str, int]] = Counter()
    sizes: Counter[int] = Counter()
    for match_id, window, vector, queries in connection.execute(select(*columns)):
        whole = len(window) == _WINDOW_BYTES and len(queries) == 2 * len(vector)
        whole = whole and len(vector) % 4 == 0
        whole = whole and bool(np.isfinite(np.frombuffer(vector + queries, "<f4")).all())
        by_size[match_id, len(vector) if whole else 0] += 1
        sizes[len(vector)] += 1
    damaged: Counter[str] = Counter()
    for (match_id, size), count in by_size.items():
        if not size or size != sizes.most_common(1)[0][0]:
            damaged[match_id] += count
    return damaged
