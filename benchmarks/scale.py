"""Each feature on libraries of 1, 7 and 380 matches: as a command, from Python and on the page.

python -m benchmarks.scale [FOLDER]    a folder keeps the libraries for the next run
"""

import shutil
import sys
import tempfile
import time
from itertools import permutations
from pathlib import Path
from statistics import median

from backline import Library
from benchmarks.common import ALEAGUE, BACKLINE, print_table, run
from benchmarks.copies import store_copy
from benchmarks.desk import search_times_ms

SIZES = (1, 7, 380)
FIXTURES = list(permutations([f"Club {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"], 2))
SKETCH = {"ball": [[25, 25], [48, 20], [42, 3]], "attackers": [[[25, 0], [42, 3]]]}
QUERIES = 15


def build(folder, size):
    library = Library.open(folder / str(size))
    library.add(*sorted(ALEAGUE.glob("*/"))[:size])
    real = [match for match in library.matches() if not match.id.startswith("copy")]
    for number in range(len(library.matches()), size):
        original = real[number % len(real)]
        store_copy(library, original, *library._episodes_of([original]), number, FIXTURES[number])
    library.episodes(match=real[0].id)  # brings the index up to date
    return library


def commands(library, scratch):
    match = library.matches()[0]
    goal = library.episodes(match=match.id, anchor="goal")[0].id
    team = library.matches()[-1].home
    return {
        "add one more match": ("add", ALEAGUE / match.id, "--id", "another"),
        "remove it": ("remove", "another"),
        "matches": ("matches",),
        "episodes --anchor goal": ("episodes", "--anchor", "goal"),
        "find EPISODE": ("find", goal),
        "find --explain --html": ("find", goal, "--explain", "--html", scratch / "out.html"),
        "find --at": ("find", "--match", match.id, "--at", library.episode(goal).clock),
        "find --text": ("find", "--text", "cutback against a deep block"),
        "phases --format csv": ("phases", match.id, "--format", "csv"),
        "report": ("report", "--no-model", "--team", team, "--html", scratch / "report.html"),
        "check": ("check",),
    }


def calls(library):
    return {
        "find": lambda e: library.find(e.id),
        "find, one team defending": lambda e: library.find(e.id, defending_team=e.attacking_team),
        "find_at": lambda e: library.find_at(e.match, (e.period, e.time_s)),
        "find_sketch": lambda e: library.find_sketch(SKETCH),
        "find_text": lambda e: library.find_text(f"cross from the left, {e.time_s:.0f}"),
        "find and explain": lambda e: library.explain(library.find(e.id), use_model=False),
        "phases": lambda e: library.phases(e.match),
    }


def warm_ms(call, episodes):
    times_ms = []
    for episode in episodes:
        start = time.perf_counter()
        call(episode)
        times_ms.append(1000 * (time.perf_counter() - start))
    return median(times_ms[1:])


def measure(library, scratch):
    found = {}
    for name, arguments in commands(library, scratch).items():
        cost = run(*BACKLINE, "--library", library.folder, *arguments)
        found[f"Command: `{name}`"] = f"{cost.seconds:.1f} s, {cost.peak_mb:.0f} MB"
    episodes = library.episodes(match=library.matches()[0].id, anchor="open_play")[:QUERIES]
    for name, call in calls(library).items():
        found[f"Python: `{name}`"] = f"{warm_ms(call, episodes):.0f} ms"
    for name, times_ms in search_times_ms(library).items():
        found[f"Page: search by {name}"] = f"{median(times_ms):.0f} ms"
    size = sum(path.stat().st_size for path in library.folder.rglob("*"))
    return found | {"On disk": f"{size / 1e6:.0f} MB"}


def main(folder):
    scratch = folder / "scratch"
    scratch.mkdir(parents=True, exist_ok=True)
    columns = [measure(build(folder, size), scratch) for size in SIZES]
    shutil.rmtree(scratch)
    print_table(
        ["Matches", *map(str, SIZES)],
        ([name, *(column[name] for column in columns)] for name in columns[0]),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary))
