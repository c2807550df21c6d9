"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ALEAGUE = (
    Path(os.environ.get("BACKLINE_DATA", Path(__file__).parents[2] / "shared/data")) / "aleague"
)


BACKLINE = (sys.executable, "-m", "backline")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def run(*command: object) -> Cost:
    """A whole process's wall time and peak memory."""
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [headings, ["---"] * len(headings), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
