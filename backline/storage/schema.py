"""The core tables. A change to any table needs a migration in `migrations/versions`."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
)

metadata = MetaData()

settings = Table(
    "settings",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", JSON, nullable=False),
)

matches = Table(
    "matches",
    metadata,
    Column("id", String, primary_key=True),
    Column("vendor", String, nullable=False),
    Column("home", String, nullable=False),
    Column("away", String, nullable=False),
    Column("date", String),
    Column("length_m", Double, nullable=False),
    Column("width_m", Double, nullable=False),
    Column("split", String),
    Column("fingerprint", String, nullable=False),  # of the files that it was read from
    Column("frames_file", String, nullable=False),
    Column("header", JSON, nullable=False),  # the rest of the Match: periods, players, events
    Column("derived_by", String, nullable=False),  # the code and models behind its episodes
    Column("version", String, nullable=False),  # changes whenever its episodes or split do
    Column("summary", JSON, nullable=False),
)

episodes = Table(
    "episodes",
    metadata,
    Column("row", Integer, primary_key=True),
    Column("id", String, nullable=False, unique=True),
    Column("match", ForeignKey("matches.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("period", Integer, nullable=False),
    Column("time_s", Double, nullable=False),
    Column("anchor", String, nullable=False),
    Column("attacking_side", String, nullable=False),
    Column("outcome", String, nullable=False),
    Column("detail", String, nullable=False),
    Column("attack", String, nullable=False),
    Column("setting", String, nullable=False),
    Column("shots_known", Boolean, nullable=False),
    Column("goal_difference", Integer),
    Column("anchored", Boolean, nullable=False),
    Column("facts", JSON, nullable=False),
    Column("index_vector", LargeBinary, nullable=False),
    Column("query_vectors", LargeBinary, nullable=False),  # the attack, then its mirror image
    Column("search_window", LargeBinary, nullable=False),
)

pairs = Table(
    "pairs",
    metadata,
    Column("query", ForeignKey("episodes.id", ondelete="CASCADE"), primary_key=True),
    Column(
        "candidate", ForeignKey("episodes.id", ondelete="CASCADE"), primary_key=True, index=True
    ),
    Column("kind", String, nullable=False),
)

models = Table(
    "models",
    metadata,
    Column("task", String, primary_key=True),
    Column("role", String, primary_key=True),
    Column("weights_file", String, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("task", String, nullable=False),
    Column("finished", String, nullable=False),
    Column("report", JSON, nullable=False),
)
