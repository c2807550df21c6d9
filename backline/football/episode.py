"""Episodes: the moments that Backline searches, and what came of them."""

from dataclasses import dataclass, field
from enum import StrEnum

from backline.football.clock import match_clock
from backline.football.match import Side

Facts = dict[str, float | str | None]


class Anchor(StrEnum):
    SHOT = "shot"
    GOAL = "goal"
    CORNER = "corner"
    FREE_KICK = "free_kick"
    PENALTY = "penalty"
    FOUL = "foul"
    OPEN_PLAY = "open_play"


SET_PIECES = (Anchor.CORNER, Anchor.FREE_KICK, Anchor.PENALTY)


class Split(StrEnum):
    TRAIN = "train"
    VAL = "val"
    TEST = "test"


class Outcome(StrEnum):
    SUCCESS = "SUCCESS"  # of the attack
    STOPPED_BY_DEFENSE = "STOPPED_BY_DEFENSE"
    FOUL_STOP = "FOUL_STOP"
    UNKNOWN = "UNKNOWN"


class Detail(StrEnum):
    """The fine label: how the possession ended."""

    GOAL = "goal"
    PENALTY_WON = "penalty_won"
    SHOT = "shot"
    CORNER_WON = "corner_won"
    CLEARANCE = "clearance"
    OFFSIDE = "offside"
    BALL_OUT = "ball_out"
    TURNOVER = "turnover"
    FOUL_WON = "foul_won"
    FOUL_BY_ATTACK = "foul_by_attack"
    PERIOD_END = "period_end"
    UNRESOLVED = "unresolved"

    @property
    def outcome(self) -> Outcome:
        if self in (Detail.GOAL, Detail.PENALTY_WON):
            return Outcome.SUCCESS
        if self in (Detail.FOUL_WON, Detail.FOUL_BY_ATTACK):
            return Outcome.FOUL_STOP
        if self in (Detail.PERIOD_END, Detail.UNRESOLVED):
            return Outcome.UNKNOWN
        return Outcome.STOPPED_BY_DEFENSE


@dataclass(frozen=True, slots=True)
class Episode:
    id: str
    match: str
    period: int
    time_s: float
    anchor: Anchor
    attacking_side: Side
    attacking_team: str
    defending_team: str
    detail: Detail
    attack: str  # shared by the episodes of one possession
    setting: Anchor  # the set piece taken in the 5 s up to the anchor, or OPEN_PLAY
    shots_known: bool  # False where no event feed says whether the possession had a shot
    goal_difference: int | None  # for the attacking side just before; None without events
    anchored: bool = True  # False for a moment picked by the clock, not by what happened
    facts: Facts = field(default_factory=dict, compare=False)

    @property
    def outcome(self) -> Outcome:
        return self.detail.outcome

    @property
    def clock(self) -> str:
        return match_clock(self.period, self.time_s)

    def to_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "match": self.match,
            "period": self.period,
            "time_s": self.time_s,
            "clock": self.clock,
            "anchor": self.anchor.value,
            "setting": self.setting.value,
            "attacking_side": self.attacking_side.value,
            "attacking_team": self.attacking_team,
            "defending_team": self.defending_team,
            "outcome": self.outcome.value,
            "detail": self.detail.value,
            "attack": self.attack,
            "anchored": self.anchored,
            "shots_known": self.shots_known,
            "goal_difference": self.goal_difference,
            "facts": self.facts,
        }


def episode_id(match: str, period: int, time_s: float, anchor: Anchor) -> str:
    """The same moment gets the same id in every library and after every rebuild."""
    return f"{match}-p{period}-{time_s:.1f}-{anchor.value}"
