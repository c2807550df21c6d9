"""SkillCorner: today's JSON Lines layout with dynamic events, and the older JSON array."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from backline.football.errors import InputError
from backline.football.match import Match
from backline.ingest.assemble import assemble, with_events
from backline.ingest.files import plain_name
from backline.ingest.skillcorner.events import read_events
from backline.ingest.skillcorner.meta import read_meta
from backline.ingest.skillcorner.tracking import read_tracking
from backline.ingest.source import Files, Source

_ROLES = {
    "match.json": "meta",
    "match_data.json": "meta",
    "tracking_extrapolated.jsonl": "tracking",
    "tracking.jsonl": "tracking",
    "structured_data.json": "tracking",
    "dynamic_events.csv": "events",
    "phases_of_play.csv": "phases",
}


def group_files(paths: Iterable[Path]) -> list[Files]:
    """Files of one folder whose names start alike belong to one match."""
    groups: dict[tuple[Path, str], dict[str, Path]] = defaultdict(dict)
    for path in paths:
        name = plain_name(path)
        for ending, role in _ROLES.items():
            if name.endswith(ending) and not name.startswith("."):
                groups[path.parent, name.removesuffix(ending)].setdefault(role, path)
    return list(groups.values())


def source(files: Files) -> Source:
    for role, ending in (("meta", "match.json"), ("tracking", "tracking_extrapolated.jsonl")):
        if role not in files:
            found = next(iter(files.values()))
            raise InputError(f"{found} has no <id>_{ending} beside it. Put that file there too.")
    return Source(files, read)


def read(files: Files) -> Match:
    meta = read_meta(files["meta"])
    raw, first_frames = read_tracking(files["tracking"], meta)
    try:
        match = assemble(raw)
    except InputError as error:
        raise InputError(f"In {files['tracking']}, {error}") from error
    if "events" not in files:
        return match
    feed = read_events(files["events"], files.get("phases"), meta, match, first_frames)
    return with_events(match, feed)
