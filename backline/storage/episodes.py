"""Episodes, with the vectors and windows that a search needs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Result, Row, Select, bindparam, delete, insert, select

from backline.football.episode import Anchor, Detail, Episode
from backline.football.errors import NotFoundError
from backline.football.match import NODES, Side
from backline.football.window import SEARCH_TIMES_S, Windows
from backline.storage.schema import episodes, matches

_PLAIN = ("id", "match", "period", "time_s", "attack", "shots_known", "goal_difference", "anchored")
_WORDS = ("anchor", "attacking_side", "detail", "setting")
_BATCH = 2000  # far below any database's limit on parameters
_FLOAT = np.dtype("<f4")
_CENTIMETRES = np.dtype("<i2")
_ABSENT = np.iinfo(_CENTIMETRES).min

_EPISODES: Select[Any] = select(
    episodes.c.row,
    *(episodes.c[name] for name in (*_PLAIN, *_WORDS, "facts")),
    matches.c.home,
    matches.c.away,
).join(matches)
_IN_ORDER = (episodes.c.match, episodes.c.period, episodes.c.time_s, episodes.c.id)
_EPISODES_AT = _EPISODES.where(episodes.c.row.in_(bindparam("rows", expanding=True)))
_QUERY = _EPISODES.add_columns(episodes.c.query_vectors, episodes.c.search_window).where(
    episodes.c.id == bindparam("id")
)
_OF_ATTACK = select(episodes.c.row).filter_by(match=bindparam("match"), attack=bindparam("attack"))


@dataclass(frozen=True, slots=True, eq=False)
class Encoded:
    episodes: Sequence[Episode]
    windows: Windows
    index_vectors: NDArray[np.float32]  # [episodes, size]
    query_vectors: NDArray[np.float32]  # [episodes, 2, size]


def replace_episodes(connection: Connection, match_id: str, encoded: Encoded) -> None:
    connection.execute(delete(episodes).where(episodes.c.match == match_id))
    windows = encoded.windows
    centimetres = np.rint(windows.xy_m * 100).clip(_ABSENT + 1, -(_ABSENT + 1))
    packed = np.where(windows.present[..., None], centimetres, _ABSENT).astype(_CENTIMETRES)
    rows = [
        {name: getattr(episode, name) for name in (*_PLAIN, *_WORDS, "outcome", "facts")}
        | {
            "index_vector": encoded.index_vectors[row].astype(_FLOAT).tobytes(),
            "query_vectors": encoded.query_vectors[row].astype(_FLOAT).tobytes(),
            "search_window": packed[row].tobytes(),
        }
        for row, episode in enumerate(encoded.episodes)
    ]
    if rows:
        connection.execute(insert(episodes), rows)


def list_episodes(
    connection: Connection, match_ids: Sequence[str] | None = None, every_second: bool = False
) -> dict[int, Episode]:
    """By row, in order of match and time."""
    query = _EPISODES.order_by(*_IN_ORDER)
    if match_ids is not None:
        query = query.where(episodes.c.match.in_(match_ids))
    if not every_second:
        query = query.where(episodes.c.anchored)
    return {row.row: _episode(row) for row in connection.execute(query)}


def episodes_at(connection: Connection, rows: Sequence[int]) -> list[Episode]:
    found = _in_order(rows, lambda some: connection.execute(_EPISODES_AT, {"rows": some}))
    return [_episode(row) for row in found]


def windows_at(connection: Connection, rows: Sequence[int]) -> Windows:
    def fetch(some: Sequence[int]) -> Result[Any]:
        # Binding hundreds of parameters would take longer than the query.
        numbers = ",".join([f"{row:d}" for row in some])
        return connection.exec_driver_sql(
            f'SELECT "row", search_window FROM episodes WHERE "row" IN ({numbers})'
        )

    return _windows(b"".join([row[-1] for row in _in_order(rows, fetch)]))


def _windows(content: bytes) -> Windows:
    packed = np.frombuffer(content, _CENTIMETRES).reshape(-1, len(SEARCH_TIMES_S), NODES, 2)
    known = packed != _ABSENT
    return Windows(packed * known * np.float32(0.01), known[..., 0])


def load_query(
    connection: Connection, episode_id: str
) -> tuple[Episode, Windows, NDArray[np.float32]]:
    """An episode, its window, and the vectors [2, size] that ask for attacks like it."""
    row = connection.execute(_QUERY, {"id": episode_id}).first()
    if row is None:
        raise NotFoundError(f"The library has no episode {episode_id!r}. See `backline episodes`.")
    vectors = np.frombuffer(row.query_vectors, _FLOAT).reshape(2, -1)
    return _episode(row), _windows(row.search_window), vectors


def rows_of_attack(connection: Connection, episode: Episode) -> list[int]:
    return list(connection.scalars(_OF_ATTACK, {"match": episode.match, "attack": episode.attack}))


def indexed_episodes(
    connection: Connection, match_id: str
) -> tuple[list[int], list[Episode], NDArray[np.float32], Windows]:
    """One match's rows, episodes, index vectors and windows."""
    query = _EPISODES.add_columns(episodes.c.index_vector, episodes.c.search_window)
    rows = connection.execute(query.where(episodes.c.match == match_id).order_by(*_IN_ORDER)).all()
    vectors = np.array([np.frombuffer(row.index_vector, _FLOAT) for row in rows], np.float32)
    windows = _windows(b"".join(row.search_window for row in rows))
    return [row.row for row in rows], [_episode(row) for row in rows], vectors, windows


def all_rows(connection: Connection) -> list[int]:
    return list(connection.scalars(select(episodes.c.row)))


def _in_order(
    rows: Sequence[int], fetch: Callable[[Sequence[int]], Result[Any]]
) -> Iterator[Row[Any]]:
    for start in range(0, len(rows), _BATCH):
        wanted = rows[start : start + _BATCH]
        found = {row[0]: row for row in fetch(wanted).all()}
        yield from map(found.__getitem__, wanted)


def _episode(row: Row[Any]) -> Episode:
    side = Side(row.attacking_side)
    teams = (row.home, row.away)
    return Episode(
        **{name: getattr(row, name) for name in _PLAIN},
        anchor=Anchor(row.anchor),
        attacking_side=side,
        attacking_team=teams[side.code],
        defending_team=teams[side.other.code],
        detail=Detail(row.detail),
        setting=Anchor(row.setting),
        facts=row.facts,
    )
