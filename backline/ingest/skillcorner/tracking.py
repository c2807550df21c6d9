"""SkillCorner's tracking files."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from backline.football.clock import PERIOD_STARTS_S
from backline.football.errors import InputError
from backline.football.match import HZ, NOBODY, Side
from backline.ingest.files import read_bytes
from backline.ingest.raw import RawTracking
from backline.ingest.skillcorner.meta import Meta

_XY = {"x": pl.Float32, "y": pl.Float32}
_SCHEMA: dict[str, Any] = {
    "frame": pl.Int64,
    "timestamp": pl.String,
    "period": pl.Int64,
    "ball_data": pl.Struct({**_XY, "z": pl.Float32}),
    "possession": pl.Struct({"group": pl.String}),
    "player_data": pl.List(pl.Struct({**_XY, "player_id": pl.Int64})),
}
_MAX_UNKNOWN_PLAYERS = 0.2


def read_tracking(path: Path, meta: Meta) -> tuple[RawTracking, dict[int, int]]:
    """The tracking, and for each period the vendor's frame number at 0.0 s."""
    content = read_bytes(path)
    if content[:64].lstrip().startswith(b"["):
        return _read_array(path, content, meta)
    try:
        table = pl.read_ndjson(content, schema=_SCHEMA).drop_nulls(["period", "timestamp"])
        table = table.with_columns(time_s=_period_seconds())
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"{path} is cut off or is not SkillCorner tracking. Download it again."
        ) from error
    starts = table.group_by("period").agg((pl.col("frame") - pl.col("time_s") * HZ).median())
    return _raw(path, table, meta), {period: round(frame) for period, frame in starts.rows()}


def _period_seconds() -> pl.Expr:
    parts = pl.col("timestamp").str.split(":").cast(pl.List(pl.Float64))
    seconds = (
        parts.list.get(-3, null_on_oob=True).fill_null(0) * 3600
        + parts.list.get(-2) * 60
        + parts.list.get(-1)
    )
    return seconds - pl.col("period").replace_strict(PERIOD_STARTS_S, default=0)


def _raw(path: Path, table: pl.DataFrame, meta: Meta) -> RawTracking:
    indices = {player_id: index for index, player_id in enumerate(meta.players)}
    positions = (
        table.select("player_data")
        .with_row_index("row")
        .explode("player_data")
        .unnest("player_data")
        .drop_nulls(["x", "y"])
        .with_columns(pl.col("player_id").replace_strict(indices, default=None))
    )
    if positions.is_empty():
        raise InputError(f"{path} holds no SkillCorner player positions. Download it again.")
    if positions["player_id"].null_count() > _MAX_UNKNOWN_PLAYERS * len(positions):
        raise InputError(f"{path} and {meta.path} name different players. Use one match's files.")
    positions = positions.drop_nulls("player_id")
    owners = {f"{side} team": side.code for side in Side}
    group = table["possession"].struct.field("group")
    possession = group.replace_strict(owners, default=NOBODY, return_dtype=pl.Int8).to_numpy()
    return RawTracking(
        info=meta.info,
        players=tuple(meta.players.values()),
        period=table["period"].to_numpy(),
        time_s=table["time_s"].to_numpy(),
        ball_m=table["ball_data"].struct.unnest().to_numpy(),
        possession=possession,
        in_play=possession != NOBODY,
        frame=positions["row"].to_numpy().astype(np.int64),
        player=positions["player_id"].to_numpy().astype(np.int16),
        xy_m=positions.select("x", "y").to_numpy(),
    )


def _read_array(path: Path, content: bytes, meta: Meta) -> tuple[RawTracking, dict[int, int]]:
    from kloppy import skillcorner
    from kloppy.exceptions import KloppyError

    from backline.ingest.from_kloppy import raw_tracking

    try:
        dataset = skillcorner.load(
            meta_data=io.BytesIO(read_bytes(meta.path)),
            raw_data=io.BytesIO(content.lstrip()),
            coordinates="skillcorner",
            data_version="V2",
        )
    except (KloppyError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is cut off or is not SkillCorner tracking. Download it again."
        ) from error
    first_frames = {
        frame.period.id: frame.frame_id - round(frame.timestamp.total_seconds() * HZ)
        for frame in dataset.frames
    }
    return raw_tracking(dataset, meta.info), first_frames
