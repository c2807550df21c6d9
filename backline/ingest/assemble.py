"""From any reader's frames to a `Match`: grid, direction, slots, flags and events."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from backline.football.arrays import Floats, Mask
from backline.football.errors import InputError
from backline.football.match import HZ, NOBODY, Match
from backline.ingest.grid import Grid, lay_grid, nearest_rows, resample
from backline.ingest.raw import RawEvents, RawTracking
from backline.ingest.slots import Track, mark_keepers, seat

MAX_PERIOD_S = 3 * 3600
_FEED_LEAD_S = 60.0
_FEED_TAIL_S = 15.0


def assemble(raw: RawTracking) -> Match:
    """The match without events."""
    if np.nanmax(raw.time_s, initial=0) > MAX_PERIOD_S:
        raise InputError("a period lasts more than 3 hours. Check the tracking's timestamps.")
    grid = lay_grid(raw.period, raw.time_s)
    if not grid.frames:
        raise InputError("the tracking has no frame of play. Export it again.")
    sign = _home_direction(raw, grid)
    tracks = mark_keepers(_tracks(raw, grid, sign), grid.frames, raw.info.length_m)
    players_m, occupant = seat(tracks, grid.frames)
    ball_m, ball_seen = _ball(raw, grid)
    nearest = nearest_rows(grid)
    return Match(
        info=raw.info,
        periods=grid.periods,
        players=tuple(track.player for track in tracks),
        xy_m=np.concatenate([players_m, (ball_m[:, :2] * sign[:, None])[:, None]], axis=1),
        present=np.column_stack([occupant != NOBODY, ball_seen]),
        occupant=occupant,
        ball_z_m=np.where(ball_seen, ball_m[:, 2], np.float32("nan")),
        in_play=raw.in_play[nearest] & (nearest >= 0),
        possession=np.where(nearest >= 0, raw.possession[nearest], NOBODY).astype(np.int8),
        has_events=np.zeros(grid.frames, np.bool_),
    )


def with_events(match: Match, feed: RawEvents) -> Match:
    covered = np.zeros_like(match.has_events)
    for period in match.periods:
        if period.number in feed.spans_s:
            first_s, last_s = feed.spans_s[period.number]
            time_s = np.arange(period.stop - period.start) / HZ
            covered[period.start : period.stop] = (time_s >= first_s - _FEED_LEAD_S) & (
                time_s <= last_s + _FEED_TAIL_S
            )
    for number, from_s, to_s in feed.gaps_s:
        if (start := match.frame_at(number, from_s)) is not None:
            covered[start : start + round((to_s - from_s) * HZ)] = False
    events = sorted(feed.events, key=lambda event: (event.period, event.time_s))
    return replace(match, events=tuple(events), has_events=covered)


def _home_direction(raw: RawTracking, grid: Grid) -> NDArray[np.float32]:
    """Per grid frame, +1 where home attacks +x. Each team stands nearer to its own goal."""
    is_away = np.array([player.side.code for player in raw.players], dtype=np.int64)[raw.player]
    group = raw.period[raw.frame].astype(np.int64) * 2 + is_away
    size = 2 * grid.periods[-1].number + 2
    mean_x = np.bincount(group, raw.xy_m[:, 0], size) / np.bincount(group, None, size).clip(1)
    sign = np.ones(grid.frames, np.float32)
    for period in grid.periods:
        if mean_x[2 * period.number] > mean_x[2 * period.number + 1]:
            sign[period.start : period.stop] = -1
    return sign


def _tracks(raw: RawTracking, grid: Grid, sign: Floats) -> list[Track]:
    tick_of_row = np.full(len(raw.period), np.nan)
    tick_of_row[grid.rows] = grid.ticks
    tick = tick_of_row[raw.frame]
    kept = np.flatnonzero(~np.isnan(tick))
    kept = kept[np.argsort(raw.player[kept], kind="stable")]
    bounds = np.searchsorted(raw.player[kept], np.arange(len(raw.players) + 1))
    tracks = []
    for index, player in enumerate(raw.players):
        rows = kept[bounds[index] : bounds[index + 1]]
        ticks, first = np.unique(tick[rows], return_index=True)
        frames, xy_m = resample(grid, ticks, raw.xy_m[rows[first]])
        if len(frames):
            tracks.append(Track(player, frames, xy_m * sign[frames, None]))
    return tracks


def _ball(raw: RawTracking, grid: Grid) -> tuple[NDArray[np.float32], Mask]:
    samples = raw.ball_m[grid.rows]
    known = ~np.isnan(samples[:, :2]).any(axis=1)
    frames, values = resample(grid, grid.ticks[known], samples[known])
    ball_m = np.zeros((grid.frames, 3), np.float32)
    seen = np.zeros(grid.frames, np.bool_)
    ball_m[frames], seen[frames] = values, True
    return ball_m, seen
