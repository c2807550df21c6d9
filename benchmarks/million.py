"""A warm, filtered search among a million windows, beside the exact scan.

The windows are perturbed copies of real ones, good for timing only. Building the library takes
some minutes and 4 GB; name a folder to keep it for the next run.
"""

import sys
import tempfile
import time

import numpy as np

from backline import Library
from backline.football.episode import Anchor
from backline.football.window import Windows
from backline.retrieval.filters import OutcomeFilter
from backline.retrieval.search import first_of_each
from backline.storage import episodes
from backline.tactics.distance import attack_distance
from benchmarks.common import ALEAGUE, print_table
from benchmarks.copies import store_copy, varied

WINDOWS = 1_000_000
SCANNED, K = 20, 10


def real_play(library):
    """Every second of all matches but the first, which gives the queries."""
    others = [match.id for match in library.matches() if not match.id.startswith("copy")][1:]
    with library._store.reading() as connection:
        found = episodes.list_episodes(connection, others, every_second=True)
        return list(found.values()), episodes.windows_at(connection, list(found))


def build(library, played, windows, copies):
    have = {stored.id for stored in library.matches()}
    for number in range(copies):
        if f"copy{number:03}" not in have:
            store_copy(library, library.matches()[0], played, windows, number, queries=False)


def scan(query, played, windows, copies):
    """The exact top K among the windows that the default filters allow, and the time taken."""
    allowed = [
        e.setting is Anchor.OPEN_PLAY and OutcomeFilter.NO_SHOT.allows(e.detail) for e in played
    ]
    kept = [episode for episode, yes in zip(played, allowed, strict=True) if yes]
    distances, seconds = [], 0.0
    for number in range(-1, copies):
        bank = (windows if number < 0 else varied(windows, number))[np.array(allowed)]
        start = time.perf_counter()
        distances.append(attack_distance(query, bank)[0])
        seconds += time.perf_counter() - start
    prefixes = ["", *(f"copy{number:03}:" for number in range(copies))]
    own = np.unique([episode.attack for episode in kept], return_inverse=True)[1]
    attacks = (own + len(kept) * np.arange(len(prefixes))[:, None]).ravel()
    tops = []
    for order in np.concatenate(distances, axis=1).argsort(axis=1)[:, :5000]:
        best = order[first_of_each(attacks[order])][:K]
        tops.append({prefixes[at // len(kept)] + kept[at % len(kept)].id for at in best})
    return tops, seconds / len(query)


def main(folder):
    library = Library.open(folder)
    library.add(ALEAGUE)
    library.index_every_second()
    played, windows = real_play(library)
    copies = WINDOWS // len(played)
    build(library, played, windows, copies)
    own = library.episodes(match=library.matches()[0].id)
    queries = [episode.id for episode in own if episode.setting is Anchor.OPEN_PLAY]
    library.find(queries.pop(), K)
    found, seconds = {}, []
    for query in queries * 2:
        start = time.perf_counter()
        found[query] = {result.id for result in library.find(query, K)}
        seconds.append(time.perf_counter() - start)
    checked = queries[:: len(queries) // SCANNED][:SCANNED]
    with library._store.reading() as connection:
        asked = Windows.join([episodes.load_query(connection, query)[1] for query in checked])
    tops, scan_s = scan(asked, played, windows, copies)
    recall = np.mean(
        [len(found[query] & top) / K for query, top in zip(checked, tops, strict=True)]
    )
    print(f"{len(played) * (copies + 1):,} windows, {len(queries)} queries")
    print(f"The exact scan takes {1000 * scan_s:.0f} ms; {recall:.1%} of its top {K} are found\n")
    passes = np.percentile(np.reshape(seconds, (2, -1)), [50, 95], axis=1).T
    print_table(
        ["Pass", "Median", "95th percentile", "Scan / median"],
        (
            (name, *(f"{1000 * time_s:.1f} ms" for time_s in times_s), f"{scan_s / times_s[0]:.0f}")
            for name, times_s in zip(("First", "Second"), passes, strict=True)
        ),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else scratch)
