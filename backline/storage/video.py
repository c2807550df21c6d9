"""Where each period starts in a match's video."""

from collections.abc import Mapping

from sqlalchemy import Connection, select

from backline.storage.matches import no_such_match
from backline.storage.schema import matches
from backline.storage.store import get_setting, put_setting


def vendor_offsets(connection: Connection, match_id: str) -> dict[int, float]:
    header = connection.scalar(select(matches.c.header).where(matches.c.id == match_id))
    if header is None:
        raise no_such_match(match_id)
    starts = {period["number"]: period["video_start_s"] for period in header["periods"]}
    return {number: start_s for number, start_s in starts.items() if start_s is not None}


def own_offsets(connection: Connection, match_id: str) -> dict[int, float]:
    stored = get_setting(connection, _name(connection, match_id)) or {}
    return {int(period): start_s for period, start_s in sorted(stored.items())}


def put_own_offsets(connection: Connection, match_id: str, offsets: Mapping[int, float]) -> None:
    stored = {str(period): start_s for period, start_s in offsets.items()}
    put_setting(connection, _name(connection, match_id), stored)


def _name(connection: Connection, match_id: str) -> str:
    """A setting, not a column: it outlasts the match's removal and holds when it is added again."""
    vendor = connection.scalar(select(matches.c.vendor).where(matches.c.id == match_id))
    if vendor is None:
        raise no_such_match(match_id)
    return f"video {vendor}:{match_id}"
