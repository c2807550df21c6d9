"""Playlists. No key ties a clip to its match: it is there again when the match is."""

from itertools import groupby

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Integer,
    String,
    Table,
    UniqueConstraint,
    and_,
    delete,
    insert,
    select,
    update,
)

from backline.football.episode import Anchor
from backline.football.match import HZ, Side
from backline.football.playlist import Mark, Playlist
from backline.storage.schema import metadata

clips = Table(
    "playlist_clips",
    metadata,
    Column("row", Integer, primary_key=True),
    Column("playlist", String, nullable=False),
    Column("match", String, nullable=False),
    Column("period", Integer, nullable=False),
    Column("frame", Integer, nullable=False),  # from the start of the period
    Column("side", String, nullable=False),
    Column("anchor", String, nullable=False),
    Column("note", String, nullable=False),
    UniqueConstraint("playlist", "match", "period", "frame", "side", "anchor", name="one_of_each"),
)


def list_playlists(connection: Connection) -> list[Playlist]:
    rows = connection.execute(select(clips).order_by(clips.c.playlist, clips.c.row))
    return [
        Playlist(
            name,
            tuple(
                Mark(r.match, r.period, r.frame / HZ, Side(r.side), Anchor(r.anchor), r.note)
                for r in own
            ),
        )
        for name, own in groupby(rows, key=lambda row: row.playlist)
    ]


def put_mark(connection: Connection, playlist: str, mark: Mark) -> None:
    """A clip that is already there keeps its place, and its note unless it is given a new one."""
    noted = update(clips).where(_same(playlist, mark)).values(note=mark.note or clips.c.note)
    if not connection.execute(noted).rowcount:
        connection.execute(insert(clips).values(_key(playlist, mark) | {"note": mark.note}))


def delete_mark(connection: Connection, playlist: str, mark: Mark) -> None:
    connection.execute(delete(clips).where(_same(playlist, mark)))


def _key(playlist: str, mark: Mark) -> dict[str, object]:
    place = {"match": mark.match, "period": mark.period, "frame": round(mark.time_s * HZ)}
    return {"playlist": playlist, **place, "side": str(mark.side), "anchor": str(mark.anchor)}


def _same(playlist: str, mark: Mark) -> ColumnElement[bool]:
    return and_(*(clips.c[name] == value for name, value in _key(playlist, mark).items()))
