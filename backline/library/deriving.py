"""The one mechanism that recomputes whatever other code or weights derived."""

from contextlib import AbstractContextManager

from backline.library.base import LibraryBase
from backline.library.recipe import Derived, Recipe, derive
from backline.library.workers import Workers, threads
from backline.storage import matches as stored
from backline.storage.episodes import replace_episodes
from backline.storage.phases import replace_phases
from backline.storage.store import Connection


def store_derived(connection: Connection, match_id: str, derived: Derived) -> None:
    replace_episodes(connection, match_id, derived.encoded)
    replace_phases(connection, match_id, derived.phases)
    stored.mark_derived(connection, match_id, derived.stamp, derived.summary)


class Deriving(LibraryBase):
    _fresh_at = ""  # a generation in which nothing was stale; a change of recipe begins a new one

    def matches(self) -> list[stored.StoredMatch]:
        """Every match, with its split and the counts of its anchors and episodes."""
        if self._stored_matches():
            self._refresh()
        return self._stored_matches()

    def _recipe(self) -> Recipe:
        every_second = bool(self._stored_setting("every_second"))
        return Recipe(self._weights("retrieval"), every_second, self._weights("phases"))

    def _refresh(self) -> None:
        """Derive again, from the stored matches, whatever other code or weights derived."""
        if (generation := self._store.setting("generation")) == self._fresh_at:
            return
        if not self._stale(self._recipe()):
            self._fresh_at = generation
            return
        with self._store.locked():
            if not (stale := self._stale(self._recipe())):
                return  # another process did it meanwhile
            self._progress("Rebuilding episodes", 0, len(stale))
            with self._workers(len(stale)) as workers:
                for done, future in enumerate(workers.in_order(derive, map(self.match, stale))):
                    derived = future.result()
                    with self._store.writing() as connection:
                        store_derived(connection, stale[done], derived)
                    self._progress("Rebuilding episodes", done + 1, len(stale))

    def _workers(self, jobs: int) -> AbstractContextManager[Workers]:
        if self._ray is None:
            return threads(self._recipe(), jobs)
        from backline.library.cluster import cluster

        return cluster(self._ray, self._recipe())

    def _stale(self, recipe: Recipe) -> list[str]:
        with self._store.reading() as connection:
            return stored.stale_matches(connection, recipe.stamp)
