"""What every part of `Library` builds on: the store, its matches and its models."""

from pathlib import Path
from typing import Any, Self

from backline.encoders.cards import shipped_weights
from backline.football.errors import LibraryError
from backline.football.match import Match
from backline.football.progress import Progress, silent
from backline.storage import matches as stored
from backline.storage.matches import StoredMatch
from backline.storage.models import weights_path
from backline.storage.store import Store

DEFAULT_FOLDER = "backline-library"


class LibraryBase:
    def __init__(
        self, folder: Path, database_url: str | None, ray: str | None, progress: Progress
    ) -> None:
        self.folder = folder
        self._ray = ray
        self._database_url = database_url
        self._progress = progress
        self._opened: Store | None = None

    @classmethod
    def open(
        cls,
        folder: str | Path = DEFAULT_FOLDER,
        *,
        database_url: str | None = None,
        ray: str | None = None,
        progress: Progress = silent,
    ) -> Self:
        """The library in `folder`. Nothing is created until the first match is added.

        `database_url` keeps the tables in PostgreSQL. `ray` is the address of a Ray cluster that
        reads and encodes matches in place of this machine.
        """
        return cls(Path(folder).expanduser().absolute(), database_url, ray or None, progress)

    def close(self) -> None:
        if self._opened:
            self._opened.close()
        self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def match(self, match_id: str) -> Match:
        """A stored match's tracking and events."""
        return stored.load_match(self._store, match_id)

    @property
    def _store(self) -> Store:
        if self._opened is None and not Store.exists(self.folder):
            raise self._empty()
        return self._store_or_new()

    def _store_or_new(self) -> Store:
        self._opened = self._opened or Store(self.folder, self._database_url)
        return self._opened

    def _stored_matches(self, **where: str) -> list[StoredMatch]:
        if not Store.exists(self.folder):
            return []
        with self._store.reading() as connection:
            return stored.list_matches(connection, **where)

    def _stored_setting(self, name: str) -> Any:
        return self._store.setting(name) if Store.exists(self.folder) else None

    def _weights(self, task: str) -> Path:
        """The weights in use: the library's own if it has adopted some, else the shipped ones."""
        own = weights_path(self._store, task, "active") if Store.exists(self.folder) else None
        return own or shipped_weights(task)

    def _empty(self) -> LibraryError:
        return LibraryError(f"The library {self.folder} has no matches. Run `backline add FOLDER`.")
