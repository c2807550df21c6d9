"""The formats that Backline reads, and how a file of each is told from the others."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Mark:
    """A file is known by its content; one too damaged for that, by its name."""

    holds: tuple[str, ...] = ()  # patterns that all occur in the file's opening
    name: str = ""  # a pattern for the end of its path, in lower case, uncompressed
    match_id: str = ""  # a pattern whose group is the id of its match
    columns: tuple[str, ...] = ()  # for a table
    required: str = ""  # how to call it in a message, if a match cannot do without it
    several: bool = False  # a match has a series of these


@dataclass(frozen=True, slots=True)
class Vendor:
    module: str  # has `read` for tracking, `add_events` for events that suit any tracking
    roles: dict[str, Mark] = field(default_factory=dict)
    events_suit_any: bool = False


def _keys(*keys: str) -> tuple[str, ...]:
    return tuple(f'"{key}"' for key in keys)


_DFL_ID = r"""MatchId\s*=\s*["']([^"']+)"""
_KLOPPY = "backline.ingest.through_kloppy"
_MA_ID = r"""matchInfo(?:"\s*:\s*\{\s*"id"\s*:\s*|\s+id=)"(\w+)"""

VENDORS = {
    "skillcorner": Vendor(
        "backline.ingest.skillcorner",
        {
            "tracking": Mark(
                (*_keys("frame", "possession", "period"), '"(?:player_data|data)"'),
                r"(?:tracking_extrapolated\.jsonl|structured_data\.json)",
            ),
            "meta": Mark(
                (r"\A\s*\{", *_keys("home_team", "away_team", "players")),
                r"(?:\d_match|match_data)\.json",
                required="<id>_match.json",
            ),
            "events": Mark(("game_interruption_after",), r"dynamic_events\.csv"),
            "phases": Mark(("team_possession_lead_to_goal",), r"phases_of_play\.csv"),
        },
    ),
    "pff": Vendor(
        "backline.ingest.pff",
        {
            "tracking": Mark(_keys("frameNum", "periodElapsedTime"), r"tracking data/\d+\.jsonl"),
            "meta": Mark(
                _keys("homeTeam", "awayTeam", "stadium"),
                r"metadata/\d+\.json",
                required="Metadata/<id>.json",
            ),
            "lineup": Mark(
                _keys("shirtNumber", "positionGroupType", "started"),
                r"rosters/\d+\.json",
                required="Rosters/<id>.json",
            ),
            "events": Mark(_keys("gameEventId", "gameEvents"), r"event data/\d+\.json"),
        },
    ),
    "sportec": Vendor(
        "backline.ingest.sportec",
        {
            "tracking": Mark((r"<FrameSet\s",), r"dfl_04_0\d_.*\.xml", _DFL_ID),
            "meta": Mark(
                (r"<MatchInformation\b",),
                r"dfl_02_01_.*\.xml",
                _DFL_ID,
                required="match information file",
            ),
            "events": Mark(("<PutDataRequest", r"<Event\s"), r"dfl_03_0\d_.*\.xml", _DFL_ID),
        },
    ),
    "metrica": Vendor(
        "backline.ingest.metrica",
        {
            "tracking": Mark((r"\A\W*Home", r"Time \[s\]"), r"trackingdata_home_team\.csv"),
            "away": Mark(
                (r"\A\W*Away", r"Time \[s\]"),
                r"trackingdata_away_team\.csv",
                required="file for the away team",
            ),
            "events": Mark((r"Start Time \[s\]",), r"raweventsdata\.csv"),
        },
    ),
    "epts": Vendor(
        _KLOPPY,
        {
            "tracking": Mark((r"\A\d+:[^:\n]*;[^:\n]*:[^:;\n]*;?\s*\n",)),
            "meta": Mark(("<GlobalConfig",), required="EPTS metadata file"),
            "events": Mark(_keys("data", "subtypes", "from")),
        },
    ),
    "cdf": Vendor(
        "backline.ingest.cdf",
        {
            "tracking": Mark((*_keys("frame_id", "teams", "ball"), r'(?s)\A(?!.*"landmarks")')),
            "meta": Mark(_keys("kickoff_time", "teams", "periods")),
            "events": Mark(_keys("is_synced", "event")),
        },
    ),
    "tracab": Vendor(
        _KLOPPY,
        {
            "tracking": Mark((r'\A\d+:[^:\n]*:[^:\n]*,(?:Alive|Dead)|"PlayerPositions"',)),
            "meta": Mark(("<(?:Tracab|Opta)MetaData|Phase1StartFrame",), required="metadata file"),
        },
    ),
    "secondspectrum": Vendor(
        _KLOPPY,
        {
            "tracking": Mark(_keys("frameIdx", "gameClock")),
            "meta": Mark((r"<MetaData\b", "iFrameRateFps")),
            "lineup": Mark(_keys("homePlayers", "pitchLength", "fps")),
        },
    ),
    "statsperform": Vendor(
        _KLOPPY,
        {
            "tracking": Mark((r"\A\d+;\d+,\d+,\d+:",)),
            "meta": Mark(("matchInfo", "lineUp"), match_id=_MA_ID, required="MA1 match file"),
            "events": Mark(("matchInfo", r'"event"\s*:|<event\s'), match_id=_MA_ID),
        },
        events_suit_any=True,
    ),
    "hawkeye": Vendor(
        _KLOPPY,
        {
            "tracking": Mark(name=r"\.samples\.ball", several=True),
            "players": Mark(
                name=r"\.samples\.centroids", required=".samples.centroids file", several=True
            ),
            "meta": Mark((r'"KickOffTime"|<kickOffTime',)),
        },
    ),
    "signality": Vendor(
        _KLOPPY,
        {
            "tracking": Mark(_keys("utc_time", "match_time"), several=True),
            "meta": Mark(_keys("team_home_name"), required="metadata file"),
            "venue": Mark(_keys("pitch_size"), required="venue information file"),
        },
    ),
    "table": Vendor(
        "backline.ingest.plain",
        {
            "tracking": Mark(
                name=r"tracking\.(?:[ct]sv|parquet)",
                columns=("period", "time_s", "team", "player", "x", "y"),
            ),
            "events": Mark(
                name=r"events\.(?:[ct]sv|parquet)", columns=("period", "time_s", "team", "type")
            ),
        },
        events_suit_any=True,
    ),
    "statsbomb": Vendor(
        _KLOPPY,
        {
            "events": Mark(_keys("possession_team", "play_pattern")),
            "lineup": Mark(_keys("team_name", "lineup"), required="line-up file"),
        },
        events_suit_any=True,
    ),
    "opta": Vendor(
        _KLOPPY,
        {
            "events": Mark((r"<Game\b", r"<Event\s", "type_id")),
            "lineup": Mark(("<SoccerDocument",), required="F7 file"),
        },
        events_suit_any=True,
    ),
    "wyscout": Vendor(_KLOPPY, {"events": Mark(_keys("matchPeriod"))}, events_suit_any=True),
}

TRACKING_VENDORS = [name for name, vendor in VENDORS.items() if "tracking" in vendor.roles]
