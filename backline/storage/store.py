"""A library's folder and database: transactions, the writer's lock, settings and files."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection as Connection
from sqlalchemy import bindparam, delete, insert, select
from sqlalchemy.exc import DBAPIError

from backline.football.errors import LibraryError
from backline.storage import schema
from backline.storage.engines import postgres, sqlite
from backline.storage.upgrade import known_revisions, stored_revision, upgrade

if TYPE_CHECKING:
    from filelock import BaseFileLock

_DATABASE = "backline.sqlite"
_ID_FILE = "backline-library.id"
_SETTING = select(schema.settings.c.value).where(schema.settings.c.name == bindparam("name"))


class Store:
    def __init__(self, folder: Path, database_url: str | None = None) -> None:
        """Open the store in `folder`, creating or upgrading it as needed."""
        self.folder = folder
        self._lock: BaseFileLock | None = None
        self._on_server = bool(database_url)
        if not self._on_server and self.exists(folder) and not (folder / _DATABASE).exists():
            raise LibraryError(
                f"{folder / _DATABASE} is missing. Restore it or, if the library is kept in "
                "PostgreSQL, give its URL with --database."
            )
        self._engine = postgres(database_url) if database_url else sqlite(folder / _DATABASE)
        try:
            if not self.exists(folder) or self._revision() != known_revisions()[-1]:
                self._set_up()
            with self.reading() as connection:
                self._check_owner(connection)
        except LibraryError:
            self.close()
            raise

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
        """Delete the files of `put_file` that no row names, and any left half-written by a
        crash. Call it under the lock."""
        for path in (self.folder / kind).glob("[0-9a-f]" * 32 + ".*"):
            if f"{kind}/{path.name}" not in keep:
                path.unlink()
        for path in self.folder.glob("[0-9a-f]" * 32 + ".partial"):
            path.unlink(missing_ok=True)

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
                self._check_owner(connection)
            if not self.exists(self.folder):
                write_whole(self.folder / _ID_FILE, library.encode())

    def _check_owner(self, connection: Connection) -> None:
        """The rows name files in the folder, so the two are of use only together."""
        if self.exists(self.folder):
            ours = (
                get_setting(connection, "library") == (self.folder / _ID_FILE).read_text().strip()
            )
        else:
            ours = not self._on_server or get_setting(connection, "generation") is None
        if not ours:
            raise LibraryError(
                f"The database belongs to another library than {self.folder}. "
                "Check --library and --database."
            )


def get_setting(connection: Connection, name: str) -> Any:
    return connection.scalar(_SETTING, {"name": name})


def put_setting(connection: Connection, name: str, value: object) -> None:
    connection.execute(delete(schema.settings).where(schema.settings.c.name == name))
    connection.execute(insert(schema.settings).values(name=name, value=value))


def next_generation(connection: Connection) -> str:
    """Note a change to episodes, splits or their recipe. What depends on them compares this."""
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
