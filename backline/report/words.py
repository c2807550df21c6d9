"""How pages, pictures and exports word an episode."""

from collections.abc import Sized

from backline.football.episode import SET_PIECES, Detail, Episode, Outcome
from backline.football.match import MatchInfo
from backline.tactics.facts import FACT_BY_NAME

_ENDINGS = {
    Detail.GOAL: "Goal",
    Detail.PENALTY_WON: "Penalty conceded",
    Detail.SHOT: "Shot",
    Detail.CORNER_WON: "Out for a corner",
    Detail.CLEARANCE: "Cleared",
    Detail.OFFSIDE: "Offside",
    Detail.BALL_OUT: "Ball out",
    Detail.TURNOVER: "Ball won back",
    Detail.FOUL_WON: "Foul by the defence",
    Detail.FOUL_BY_ATTACK: "Foul by the attack",
    Detail.PERIOD_END: "Period ended",
    Detail.UNRESOLVED: "Ending not seen",
}

# Per fact: the least gap that tracking can be trusted on, and the words for more and for less.
_DIFFERENCES = {
    "line_height_m": (2.0, "Line {} higher", "Line {} deeper"),
    "pressure_m": (1.5, "{} farther off the ball", "{} closer to the ball"),
    "defenders_goal_side": (1, "{} more goal-side", "{} fewer goal-side"),
    "defence_width_m": (3.0, "{} wider", "{} narrower"),
    "defenders_in_box": (1, "{} more in the box", "{} fewer in the box"),
}
_MOST_DIFFERENCES = 3


def fixture(match: MatchInfo) -> str:
    return f"{match.home} v {match.away}" + (f", {match.date[:10]}" if match.date else "")


def spaced(name: str) -> str:
    return name.replace("_", " ")


def kind(episode: Episode) -> str:
    return spaced(episode.setting).capitalize()


def ending(episode: Episode) -> str:
    return _ENDINGS[episode.detail]


def tone(episode: Episode) -> str:
    """How it went for the defence: conceded, shot, stopped or neutral."""
    if episode.outcome is Outcome.SUCCESS:
        return "conceded"
    if episode.detail is Detail.SHOT:
        return "shot"
    return "stopped" if episode.outcome is Outcome.STOPPED_BY_DEFENSE else "neutral"


def differences(query: Episode, other: Episode, whole_teams: bool) -> list[str]:
    """What stands out in `other`'s defence beside the query's, largest first. Unless both
    are nearly all in view, only pressure is compared: the camera would make the other gaps."""
    if (query.anchor in SET_PIECES) != (other.anchor in SET_PIECES):
        return []  # one is measured at the kick and the other after it
    found = []
    for name in _DIFFERENCES if whole_teams else ["pressure_m"]:
        least, more, less = _DIFFERENCES[name]
        ours, theirs, fact = query.facts.get(name), other.facts.get(name), FACT_BY_NAME[name]
        if isinstance(ours, int | float) and isinstance(theirs, int | float):
            gap = theirs - ours
            amount = f"{abs(gap):.0f}" + " m" * (fact.unit == "m")
            found.append((abs(gap) / least, (more if gap > 0 else less).format(amount)))
    return [phrase for size, phrase in sorted(found, reverse=True) if size >= 1][:_MOST_DIFFERENCES]


def phase(name: str) -> str:
    return spaced(name).capitalize().replace("Build up", "Build-up")


def percent(part: Sized, whole: Sized) -> str:
    return f"{len(part) / len(whole):.0%}" if len(whole) else "none"


def minutes(seconds: int) -> str:
    return f"{seconds} s" if seconds < 90 else f"{seconds / 60:.0f} min"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
