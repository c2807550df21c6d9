"""PFF, now Gradient Sports: tracking as JSON Lines, with metadata, rosters and events."""

from backline.football.match import Match
from backline.ingest.assemble import assemble
from backline.ingest.feed import with_actions
from backline.ingest.pff.events import read_actions
from backline.ingest.pff.tracking import read_tracking
from backline.ingest.raw import Files, Pitch


def read(vendor: str, files: Files, pitch_m: Pitch) -> Match:
    raw = read_tracking(files, pitch_m)
    match = assemble(raw, files["tracking"])
    if "events" not in files:
        return match
    return with_actions(match, read_actions(files, raw), files["events"])
