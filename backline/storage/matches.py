"""Matches and their splits."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from backline.football.episode import Split
from backline.football.errors import NotFoundError
from backline.football.match import Match, MatchInfo
from backline.storage.schema import matches
from backline.storage.store import Store, next_generation

_INFO = [field.name for field in fields(MatchInfo)]
_FRAMES = "matches"


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredMatch(MatchInfo):
    split: Split | None
    fingerprint: str
    version: str
    summary: dict[str, Any]  # counts of anchors and episodes, the anchors dropped, warnings

    def to_json(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in (*_INFO, "split")} | self.summary


def list_matches(connection: Connection, **where: str) -> list[StoredMatch]:
    columns = [matches.c[field.name] for field in fields(StoredMatch)]
    rows = connection.execute(select(*columns).filter_by(**where).order_by(matches.c.id)).mappings()
    found: list[dict[str, Any]] = [dict(row) for row in rows]
    for row in found:
        row["split"] = row["split"] and Split(row["split"])
    return [StoredMatch(**row) for row in found]


def stale_matches(connection: Connection, derived_by: str) -> list[str]:
    return list(connection.scalars(select(matches.c.id).where(matches.c.derived_by != derived_by)))


def load_match(store: Store, match_id: str) -> Match:
    from backline.storage.match_file import restore

    with store.reading() as connection:
        row = _row(connection, match_id)
        info = MatchInfo(**{name: getattr(row, name) for name in _INFO})
        return restore(info, row.header, store.folder / row.frames_file)


def put_match(store: Store, connection: Connection, match: Match, fingerprint: str) -> None:
    """Store a match, or replace it and keep its split. `mark_derived` must follow."""
    from backline.storage.match_file import frames_of, header_of

    frames = frames_of(match)
    values = asdict(match.info) | {
        "fingerprint": fingerprint,
        "frames_file": store.put_file(_FRAMES, ".parquet", frames),
        "header": header_of(match, frames),
        "derived_by": "",
        "version": "",
        "summary": {},
    }
    same = matches.c.id == match.info.id
    if not connection.execute(update(matches).where(same).values(values)).rowcount:
        connection.execute(insert(matches).values(values))


def mark_derived(
    connection: Connection, match_id: str, derived_by: str, summary: dict[str, Any]
) -> None:
    _change(connection, match_id, derived_by=derived_by, summary=summary)


def delete_match(connection: Connection, match_id: str) -> None:
    _row(connection, match_id)
    connection.execute(delete(matches).where(matches.c.id == match_id))
    next_generation(connection)


def sweep_frames(store: Store) -> None:
    with store.writing() as connection:
        store.sweep(_FRAMES, set(connection.scalars(select(matches.c.frames_file))))


def put_splits(connection: Connection, splits: Mapping[str, Split]) -> None:
    for match_id, split in splits.items():
        _change(connection, match_id, split=split)


def no_such_match(match_id: str) -> NotFoundError:
    return NotFoundError(f"The library has no match {match_id!r}. See `backline matches`.")


def _change(connection: Connection, match_id: str, **values: object) -> None:
    values["version"] = next_generation(connection)
    connection.execute(update(matches).where(matches.c.id == match_id).values(values))


def _row(connection: Connection, match_id: str) -> Row[Any]:
    row = connection.execute(select(matches).where(matches.c.id == match_id)).first()
    if row is None:
        raise no_such_match(match_id)
    return row
