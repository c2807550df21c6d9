"""Downloading the open data sets."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from backline.football.errors import InputError
from backline.football.progress import Progress
from backline.ingest.files import expecting

_TIMEOUT_S = 60
_SKILLCORNER_FILES = (
    "match.json",
    "dynamic_events.csv",
    "phases_of_play.csv",
    "tracking_extrapolated.jsonl",
)
_IDSSE_FILES = ("02_01_matchinformation", "03_02_events_raw", "04_03_positions_raw_observed")
_BUNDESLIGA = ("J03WMX", "J03WN1")
_METRICA_FILES = ("EventsData", "TrackingData_Away_Team", "TrackingData_Home_Team")


@dataclass(frozen=True, slots=True)
class OpenData:
    url: str
    credit: str
    files: Callable[[str], list[str]]  # of one match, below the URL; the tracking comes last
    matches: tuple[str, ...] = ()  # empty if the data set lists them in matches.json


OPEN_DATA = {
    "skillcorner": OpenData(
        "https://github.com/SkillCorner/opendata/raw/refs/heads/master/data",
        "SkillCorner open data (MIT licence). Credit SkillCorner wherever you use it.",
        lambda match: [f"matches/{match}/{match}_{name}" for name in _SKILLCORNER_FILES],
    ),
    "idsse": OpenData(
        "https://huggingface.co/datasets/pysport/idsse-data/resolve/main",
        "IDSSE data set by Bassek et al. (2025) and the Deutsche Fußball Liga (CC BY 4.0). "
        "Credit both wherever you use it.",
        lambda match: [
            f"DFL_{name}_DFL-COM-00000{1 if match in _BUNDESLIGA else 2}_DFL-MAT-{match}.xml"
            for name in _IDSSE_FILES
        ],
        (*_BUNDESLIGA, "J03WOH", "J03WOY", "J03WPY", "J03WQQ", "J03WR9"),
    ),
    "metrica": OpenData(
        "https://github.com/metrica-sports/sample-data/raw/refs/heads/master/data",
        "Metrica Sports sample data. Credit Metrica Sports wherever you use it.",
        lambda game: [f"Sample_Game_{game}/Sample_Game_{game}_Raw{n}.csv" for n in _METRICA_FILES],
        ("1", "2"),
    ),
}


def fetch(
    name: str, folder: Path, matches: Sequence[str], mirror: str | None, progress: Progress
) -> list[str]:
    """Download the files that `folder` lacks, and return the ids of the matches."""
    if name not in OPEN_DATA:
        raise InputError(f"{name!r} is no open data set. Choose from {', '.join(OPEN_DATA)}.")
    data = OPEN_DATA[name]
    url = (mirror or data.url).rstrip("/")
    offered = data.matches or _listed(url, progress)
    if unknown := [match for match in matches if match not in offered]:
        raise InputError(f"{name} has no match {unknown[0]}. Choose from {', '.join(offered)}.")
    for match in matches or offered:
        for file in data.files(match):
            if not (folder / file).exists():
                _download(f"{url}/{file}", folder / file, progress)
    return list(matches or offered)


def _listed(url: str, progress: Progress) -> tuple[str, ...]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "matches.json")
        _download(f"{url}/{path.name}", path, progress)
        with expecting(f"{url}/{path.name}", "a list of matches"):
            # Only a number may become part of a path.
            return tuple(str(int(match["id"])) for match in json.loads(path.read_bytes()))


def _download(url: str, path: Path, progress: Progress) -> None:
    """`path` appears only once it is whole."""
    import pooch
    import requests

    bar = _Bar(f"Downloading {path.name} (kB)", progress)
    download = pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 18, timeout=_TIMEOUT_S)
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
        partial = Path(folder, path.name)
        try:
            download(url, str(partial), None)
        except requests.RequestException as error:
            status = getattr(error.response, "status_code", None)
            cause = f"the server answered {status}" if status else "the connection failed"
            raise InputError(f"Cannot download {url}: {cause}. Try again later.") from error
        with partial.open("rb") as stream:
            opening = stream.read(64).lstrip().lower()
        if not opening or opening.startswith((b"<!doctype html", b"<html", b"version https")):
            raise InputError(f"{url} gave a web page or a pointer, not the data. Try again later.")
        partial.replace(path)


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch calls."""

    description: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        # A compressed reply has a smaller total than content, or none.
        self.progress(self.description, self.done >> 10, max(self.total, self.done + 1024) >> 10)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.progress(self.description, 1, 1)
