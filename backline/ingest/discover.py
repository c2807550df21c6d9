"""Finding the matches among the files and folders that a user names."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from types import MappingProxyType

from backline.football.errors import InputError
from backline.ingest.clues import Clue, may_be_data, recognise
from backline.ingest.files import plain_name
from backline.ingest.grouping import Grouping
from backline.ingest.marks import TRACKING_VENDORS, VENDORS
from backline.ingest.pairing import match_hint
from backline.ingest.source import Source

_PFF_FOLDERS = ("Metadata", "Rosters", "Event Data")


def discover(
    paths: Iterable[Path],
    vendor: str | None = None,
    given: Mapping[str, Path] = MappingProxyType({}),
) -> tuple[list[Source], list[str]]:
    """The matches found, and a line for each path or match that cannot be used.

    With `vendor`, only that vendor's tracking is read. `given` are one match's files by role.
    """
    if vendor and vendor not in TRACKING_VENDORS:
        raise InputError(f"{vendor!r} is no vendor. Choose from {', '.join(TRACKING_VENDORS)}.")
    paths = list(paths)
    problems: list[str] = []
    named = {clue.path: clue for path in paths for clue in _clues_at(path, vendor, problems)}
    # PFF's folder of tracking, like a single file, has its other files around it.
    folders = {path.absolute() for path in paths}
    lone = [c.path for c in named.values() if c.vendor == "pff" and c.path.parent in folders]
    beside = {clue.path: clue for clue in _beside([*filter(Path.is_file, paths), *lone])}
    clues = sorted((beside | named).values(), key=lambda clue: clue.path)
    pinned = _pinned(given, clues, named)
    grouping = Grouping(clues, named, pinned, problems)
    sources = _without_rivals(list(grouping.sources(vendor)), problems)
    strays = [c for c in named.values() if c not in grouping.used and vendor in (None, c.vendor)]
    return sources, problems + _stray_lines(strays)


def demo_paths() -> list[Path]:
    """Bayern-Dortmund 2019 from SkillCorner's open data, which ships inside kloppy."""
    folder = Path(str(files("kloppy"))) / "tests" / "files"
    return [folder / "skillcorner_structured_data.json", folder / "skillcorner_match_data.json"]


def _without_rivals(sources: list[Source], problems: list[str]) -> list[Source]:
    """Two tracking files with one meta file would get one id, and so replace each other."""
    sharing = defaultdict(list)
    for source in sources:
        tracking = source.files["tracking"]
        # A copy in another format or compression is the same match, and harmless.
        form = Path(plain_name(tracking)).suffix, tracking.suffix
        sharing[source.files.get("meta", tracking), form].append(source)
    kept = []
    for (meta, _), same in sharing.items():
        by_size = {source.files["tracking"].stat().st_size: source.name for source in same}
        if len(by_size) == 1:
            kept += same
        else:
            one, other, *_ = by_size.values()
            problems.append(
                f"{one} and {other} could both be the tracking of {meta}. Name one alone, or "
                "join them if they are parts of one match."
            )
    return kept


def _stray_lines(strays: list[Clue]) -> list[str]:
    """One line for the files of each match that has no tracking, or might have either of two."""
    firsts = {(c.vendor, c.match_id or match_hint(c.path)): c for c in reversed(strays)}
    return [
        f"{clue.path} ({clue.vendor} {clue.role}) has no tracking file that is clearly its own. "
        "Put that match's files in a folder by themselves, or name them together."
        for clue in reversed(firsts.values())
    ]


def _clues_at(path: Path, vendor: str | None, problems: list[str]) -> list[Clue]:
    if not path.exists():
        problems.append(f"{path} does not exist. Check the path.")
        return []
    before = len(problems)
    if path.is_dir():
        clues = _recognised(_files_in(path, problems), problems)
    else:
        clues = _recognised([path], problems)
        if vendor and not clues and len(problems) == before:
            clues = [Clue(path.absolute(), vendor, "tracking")]
    theirs = [clue for clue in clues if vendor in (None, clue.vendor) or clue.role != "tracking"]
    if not theirs and len(problems) == before:
        problems.append(
            f"{path} holds no {vendor or 'match'} file that Backline can read. Unpack any archive, "
            "or see `backline add --help` for the formats."
        )
    return clues


def _files_in(folder: Path, problems: list[str]) -> list[Path]:
    """Linked folders are entered too, but no folder twice and no hidden one."""

    def note(error: OSError) -> None:
        problems.append(f"{error.filename} cannot be opened: {error.strerror}.")

    found: list[Path] = []
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=note, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in names]
    return sorted(path for path in found if may_be_data(path) and path.is_file())


def _beside(paths: Iterable[Path]) -> list[Clue]:
    nearby: set[Path] = set()
    for path in paths:
        folder, stem = path.absolute().parent, path.name.partition(".")[0]
        nearby |= {*folder.iterdir(), *(folder.parent / f / f"{stem}.json" for f in _PFF_FOLDERS)}
    return _recognised([file for file in nearby if may_be_data(file) and file.is_file()], [])


def _recognised(paths: Iterable[Path], problems: list[str]) -> list[Clue]:
    clues = []
    for path in paths:
        try:
            clues.append(recognise(path.absolute()))
        except InputError as error:
            problems.append(str(error))
    return [clue for clue in clues if clue]


def _pinned(given: Mapping[str, Path], clues: list[Clue], named: Collection[Path]) -> list[Clue]:
    """The files that the user gave a role. One that is not recognised is the tracking vendor's."""
    vendors = [clue.vendor for clue in clues if clue.role == "tracking" and clue.path in named]
    pinned = []
    for role, path in given.items():
        clue = recognise(path.absolute())
        if clue is None and vendors and role in VENDORS[vendors[0]].roles:
            clue = Clue(path.absolute(), vendors[0], role)
        if clue is None or clue.role == "tracking":
            raise InputError(f"{path} is no {role} file that Backline can read. Check the path.")
        pinned.append(clue)
        clues += [c for c in [clue, *_beside([path])] if c not in clues and c.vendor not in vendors]
    return pinned
