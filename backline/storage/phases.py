"""The model's phases for each match, and the labels that a club trained it on."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np
from sqlalchemy import JSON, Column, ForeignKey, LargeBinary, Table, delete, insert, select

from backline.football.match import Side
from backline.football.phase import PhaseLabels, Spell
from backline.storage.matches import no_such_match
from backline.storage.schema import metadata
from backline.storage.store import Connection

phases = Table(
    "phases",
    metadata,
    Column("match", ForeignKey("matches.id", ondelete="CASCADE"), primary_key=True),
    Column("names", JSON, nullable=False),
    Column("seconds", LargeBinary, nullable=False),
)

phase_labels = Table(
    "phase_labels",
    metadata,
    Column("match", ForeignKey("matches.id", ondelete="CASCADE"), primary_key=True),
    Column("spells", JSON, nullable=False),
)

_SECOND = np.dtype(
    [("period", "u1"), ("second", "<u2"), ("label", "u1", 2), ("probability", "<f2", 2)]
)


def replace_phases(connection: Connection, match_id: str, labels: PhaseLabels) -> None:
    seconds = np.empty(len(labels.second), _SECOND)
    for name in _SECOND.names or ():
        seconds[name] = getattr(labels, name).T
    connection.execute(delete(phases).filter_by(match=match_id))
    connection.execute(
        insert(phases).values(match=match_id, names=labels.names, seconds=seconds.tobytes())
    )


def load_phases(connection: Connection, match_id: str) -> PhaseLabels:
    row = connection.execute(select(phases).filter_by(match=match_id)).first()
    if row is None:
        raise no_such_match(match_id)
    seconds = np.frombuffer(row.seconds, _SECOND)
    period, second, label = (seconds[n].T.astype(np.int64) for n in ("period", "second", "label"))
    probability = seconds["probability"].T.astype(np.float32)
    return PhaseLabels(tuple(row.names), period, second, label, probability)


def replace_own_labels(connection: Connection, spells: Mapping[str, Sequence[Spell]]) -> None:
    connection.execute(delete(phase_labels))
    for match_id, own in spells.items():
        connection.execute(
            insert(phase_labels).values(match=match_id, spells=[asdict(spell) for spell in own])
        )


def own_labels(connection: Connection) -> dict[str, list[Spell]]:
    return {
        row.match: [Spell(**spell | {"side": Side(spell["side"])}) for spell in row.spells]
        for row in connection.execute(select(phase_labels))
    }
