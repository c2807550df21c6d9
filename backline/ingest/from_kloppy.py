"""The one adapter from kloppy's objects to Backline's arrays."""

from typing import Any

import numpy as np
from kloppy.domain import BallState, Ground, PositionType

from backline.football.match import NOBODY, MatchInfo, Player, Side
from backline.ingest.raw import RawTracking


def raw_tracking(dataset: Any, info: MatchInfo) -> RawTracking:
    """A kloppy tracking data set whose coordinates are metres from the centre spot."""
    indices: dict[Any, int] = {}
    positions = np.array(
        [
            (row, indices.setdefault(player, len(indices)), data.coordinates.x, data.coordinates.y)
            for row, frame in enumerate(dataset.frames)
            for player, data in frame.players_data.items()
            if data.coordinates is not None
        ],
        dtype=np.float64,
    ).reshape(-1, 4)
    positions = positions[~np.isnan(positions).any(axis=1)]
    frames = dataset.frames
    return RawTracking(
        info=info,
        players=tuple(_player(player) for player in indices),
        period=np.array([frame.period.id for frame in frames], dtype=np.int64),
        time_s=np.array([frame.timestamp.total_seconds() for frame in frames]),
        ball_m=np.array([_ball(frame.ball_coordinates) for frame in frames], dtype=np.float64),
        possession=np.array([_owner(frame.ball_owning_team) for frame in frames], dtype=np.int8),
        in_play=np.array([frame.ball_state == BallState.ALIVE for frame in frames]),
        frame=positions[:, 0].astype(np.int64),
        player=positions[:, 1].astype(np.int64),
        xy_m=positions[:, 2:],
    )


def _side(team: Any) -> Side:
    return Side.HOME if team.ground == Ground.HOME else Side.AWAY


def _owner(team: Any) -> int:
    return NOBODY if team is None else _side(team).code


def _ball(point: Any) -> tuple[float | None, ...]:
    return (None,) * 3 if point is None else (point.x, point.y, getattr(point, "z", None))


def _player(player: Any) -> Player:
    return Player(
        id=str(player.player_id),
        side=_side(player.team),
        name=player.name or "",
        shirt=player.jersey_no,
        goalkeeper=player.starting_position == PositionType.Goalkeeper,
    )
