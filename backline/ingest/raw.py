"""What every reader returns: the vendor's frames in metres, not yet on Backline's grid."""

from dataclasses import dataclass, field

from backline.football.arrays import Floats, Ints, Mask
from backline.football.match import Event, MatchInfo, Player


@dataclass(frozen=True, slots=True, eq=False)
class RawTracking:
    """Metres from the centre spot, teams playing in whichever direction they really did."""

    info: MatchInfo
    players: tuple[Player, ...]
    period: Ints  # [frames]
    time_s: Floats  # [frames]; from the start of the period
    ball_m: Floats  # [frames, 3]; NaN where unknown
    possession: Ints  # [frames]; Side.code or NOBODY
    in_play: Mask  # [frames]
    frame: Ints  # [positions]; index into the frames
    player: Ints  # [positions]; index into `players`
    xy_m: Floats  # [positions, 2]


@dataclass(frozen=True, slots=True)
class RawEvents:
    events: tuple[Event, ...] = ()
    # Per period, the times of the feed's first and last row of any type.
    spans_s: dict[int, tuple[float, float]] = field(default_factory=dict)
    # Play inside those spans that the feed skips, as (period, from, to).
    gaps_s: tuple[tuple[int, float, float], ...] = ()
