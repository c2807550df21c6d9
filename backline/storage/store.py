"""A library's folder and database: transactions, the writer's lock, settings and files."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Engine, create_engine, delete, event, insert, select
from sqlalchemy import Connection as Connection
from sqlalchemy.exc import DBAPIError

from backline.football.errors import LibraryError
from backline.storage import schema
from backline.storage.upgrade import known_revisions, stored_revision, upgrade

if TYPE_CHECKING:
    from filelock import BaseFileLock

_DATABASE = "backline.sqlite"
_ID_FILE = "backline-library.id"
_BUSY_TIMEOUT_S = 120


class Store:
    def __init__(self, folder: Path, database_url: str | None = None) -> None:
        """Open the store in `folder`, creating or upgrading it as needed."""
        self.folder = folder
        self._lock: BaseFileLock | None = None
        if database_url is None and self.exists(folder) and not (folder / _DATABASE).exists():
            raise LibraryError(f"{folder / _DATABASE} is missing. Restore it from a backup.")
        self._engine = create_engine(database_url) if database_url else _sqlite(folder / _DATABASE)
        if not self.exists(folder) or self._revision() != known_revisions()[-1]:
            self._set_up()
        if self.setting("library") != (folder / _ID_FILE).read_text().strip():
            raise LibraryError(f"The database belongs to another library than {folder}.")

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / _ID_FILE).is_file()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction that sees one state of the library."""
        try:
            with self._engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            cause = str(error.orig).splitlines()[0]
            raise LibraryError(f"The database of {self.folder} cannot be used: {cause}.") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction under the writer's lock: all of it happens, or none."""
        with self.locked(), self.reading() as connection:
            yield connection

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the one writer, waiting for any other. It may be nested."""
        from filelock import FileLock

        self._lock = self._lock or FileLock(self.folder / "backline.lock")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._lock:
                yield
        except OSError as error:
            raise LibraryError(f"Cannot write to {self.folder}: {error.strerror}.") from error

    def setting(self, name: str) -> Any:
        with self.reading() as connection:
            return get_setting(connection, name)

    def set_setting(self, name: str, value: object) -> None:
        with self.writing() as connection:
            put_setting(connection, name, value)

    def put_file(self, kind: str, suffix: str, content: bytes) -> str:
        """Write a new file whole and return its name, for a transaction to record."""
        name = f"{kind}/{uuid.uuid4().hex}{suffix}"
        write_whole(self.folder / name, content)
        return name

    def sweep(self, kind: str, keep: set[str]) -> None:
        """Delete the files of `put_file` that no row names. Call it under the lock."""
        for path in (self.folder / kind).glob("[0-9a-f]" * 32 + ".*"):
            if f"{kind}/{path.name}" not in keep:
                path.unlink()

    def _revision(self) -> str | None:
        with self.reading() as connection:
            revision = stored_revision(connection)
        if revision is not None and revision not in known_revisions():
            raise LibraryError(f"{self.folder} was written by a newer Backline. Upgrade Backline.")
        return revision

    def _set_up(self) -> None:
        with self.locked():
            self._revision()
            with self.writing() as connection:
                upgrade(connection)
                library = get_setting(connection, "library") or uuid.uuid4().hex
                put_setting(connection, "library", library)
            if not self.exists(self.folder):
                write_whole(self.folder / _ID_FILE, library.encode())


def get_setting(connection: Connection, name: str) -> Any:
    return connection.scalar(select(schema.settings.c.value).where(schema.settings.c.name == name))


def put_setting(connection: Connection, name: str, value: object) -> None:
    connection.execute(delete(schema.settings).where(schema.settings.c.name == name))
    connection.execute(insert(schema.settings).values(name=name, value=value))


def next_generation(connection: Connection) -> str:
    """Note that episodes or splits changed. Whatever was computed from them compares this."""
    generation = uuid.uuid4().hex
    put_setting(connection, "generation", generation)
    return generation


def write_whole(path: Path, content: bytes) -> None:
    """After a crash `path` is either as it was or complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _sqlite(path: Path) -> Engine:
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"timeout": _BUSY_TIMEOUT_S, "isolation_level": None})
    event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA foreign_keys = ON"))
    # Left to itself, sqlite3 keeps SELECT and schema changes outside the transaction.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    return engine
