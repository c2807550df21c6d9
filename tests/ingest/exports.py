"""A `Match` as a vendor would have recorded it, ready to be written in any layout."""

from dataclasses import dataclass, replace

import numpy as np

from backline.football.match import BALL, HZ, NOBODY, EventKind, Match, Side

PASS = "pass"


@dataclass(frozen=True)
class Half:
    number: int
    time_s: np.ndarray  # [frames]
    xy_m: np.ndarray  # [frames, players, 2]; NaN where unseen
    ball_m: np.ndarray  # [frames, 3]
    possession: np.ndarray
    in_play: np.ndarray


@dataclass(frozen=True)
class Row:
    kind: str  # an EventKind, or PASS
    period: int
    time_s: float
    side: Side  # who did it: a foul is the offender's, and an own goal the unlucky side's
    xy_m: tuple[float, float] | None


@dataclass(frozen=True)
class Export:
    match: Match
    halves: list[Half]
    rows: list[Row]

    @property
    def players(self):
        """Each with a shirt number of his own."""
        return [replace(p, shirt=n) for n, p in enumerate(self.match.players, start=1)]

    def moved(self, by_s, y_sign=1):
        """With the events late by `by_s` in each period."""
        rows = [
            replace(
                row,
                time_s=row.time_s + by_s[row.period - 1],
                xy_m=row.xy_m and (row.xy_m[0], row.xy_m[1] * y_sign),
            )
            for row in self.rows
        ]
        return replace(self, rows=rows)


def export(match, fps=HZ):
    """The teams change ends, and the events gain a pass every two seconds of play."""
    halves = [_half(match, period, fps) for period in match.periods]
    scoring = {(e.period, e.time_s) for e in match.events if e.kind is EventKind.GOAL}
    rows = [
        _row(
            match, e.kind, e.period, e.time_s, e.side.other if e.kind is EventKind.FOUL else e.side
        )
        for e in match.events
        if e.kind is not EventKind.PENALTY_WON
        and not (e.kind is EventKind.SHOT and (e.period, e.time_s) in scoring)
    ]
    for frame in np.flatnonzero(match.present[:, BALL] & (match.possession != NOBODY))[:: 2 * HZ]:
        side = list(Side)[match.possession[frame]]
        rows.append(_row(match, PASS, match.period_of(frame).number, match.time_of(frame), side))
    return Export(match, halves, sorted(rows, key=lambda row: (row.period, row.time_s)))


def _sign(period):
    return 1 if period % 2 else -1


def _row(match, kind, period, time_s, side):
    frame = match.frame_at(period, time_s)
    seen = frame is not None and match.present[frame, BALL]
    xy_m = (
        tuple(round(float(v) * _sign(period), 2) for v in match.xy_m[frame, BALL]) if seen else None
    )
    return Row(str(kind), period, time_s, side, xy_m)


def _half(match, period, fps):
    span = slice(period.start, period.stop)
    xy_m = np.full((period.stop - period.start, len(match.players) + 1, 2), np.nan)
    frames, slots = np.nonzero(match.occupant[span] != NOBODY)
    xy_m[frames, match.occupant[span][frames, slots]] = match.xy_m[span][frames, slots]
    xy_m[:, -1] = np.where(match.present[span, BALL, None], match.xy_m[span, BALL], np.nan)
    time_s = np.arange(int((len(xy_m) - 1) * fps / HZ) + 1) / fps
    ticks = (time_s * HZ).round(6)
    before, after, nearest = (f(ticks).astype(int) for f in (np.floor, np.ceil, np.rint))
    share = (ticks - before)[:, None, None]
    xy_m = ((xy_m[before] * (1 - share) + xy_m[after] * share) * _sign(period.number)).round(3)
    height_m = np.nan_to_num(match.ball_z_m[span][nearest].astype(float), nan=0.1).round(2)
    ball_m = np.column_stack([xy_m[:, -1], height_m])
    flags = match.possession[span][nearest], match.in_play[span][nearest]
    return Half(period.number, time_s, xy_m[:, :-1], ball_m, *flags)
