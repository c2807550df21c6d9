"""Fetching, adding and removing matches."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from backline.football.errors import InputError
from backline.football.match import Match
from backline.ingest import ids
from backline.ingest.source import Details, Loaded, Source
from backline.library.deriving import Derived, Recipe, derive, store_derived
from backline.library.indexing import Indexing
from backline.storage import matches as stored
from backline.storage.matches import StoredMatch

_MAX_SHRINKAGE = 0.95


@dataclass(frozen=True, slots=True)
class Added:
    added: list[StoredMatch] = field(default_factory=list)  # new, or replaced by corrected files
    unchanged: list[StoredMatch] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class AddError(InputError):
    """Some files were refused. The other matches were added, and `outcome` lists them."""

    def __init__(self, outcome: Added) -> None:
        super().__init__("\n".join(outcome.problems))
        self.outcome = outcome


def prepare(source: Source | Loaded, recipe: Recipe) -> tuple[Match, Derived]:
    """All the work on one match that needs no library, so that any process can do it."""
    match = source.read()
    return match, derive(match, recipe)


class Adding(Indexing):
    def fetch(
        self, name: str, folder: str | Path, matches: Sequence[str] = (), mirror: str | None = None
    ) -> list[str]:
        """Download an open data set, or some `matches` of it, into `folder`. Returns their ids."""
        from backline.ingest.open_data import fetch

        return fetch(name, Path(folder).expanduser(), matches, mirror, self._progress)

    def add(
        self,
        *inputs: Any,
        vendor: str | None = None,
        meta: str | Path | None = None,
        lineup: str | Path | None = None,
        events: str | Path | None = None,
        match_id: str | None = None,
        home: str | None = None,
        away: str | None = None,
        pitch_m: tuple[float, float] | None = None,
    ) -> Added:
        """Add every match in these folders, files or kloppy data sets, each all or nothing.

        The same files again change nothing. Corrected files replace their match, which keeps its
        split. Raises AddError, after adding the rest, if any were refused.

        `meta`, `lineup` and `events` name one match's files, and `match_id`, `home` and `away`
        name it. `pitch_m` is the length and width where files do not give them.
        """
        roles = {"meta": meta, "lineup": lineup, "events": events}
        given = {role: Path(path).expanduser() for role, path in roles.items() if path}
        sources, problems = _sources(inputs, vendor, given, Details(match_id, home, away, pitch_m))
        outcome = Added(problems=problems)
        for done, source in enumerate(sources):
            self._progress("Adding matches", done, len(sources))
            with _noting_problems(outcome):
                fingerprint = source.fingerprint()
                if same := [m for m in self._stored_matches() if m.fingerprint == fingerprint]:
                    outcome.unchanged.extend(same)
                else:
                    prepared = prepare(source, self._recipe())
                    outcome.added.append(self._write(source.name, fingerprint, *prepared))
        self._progress("Adding matches", len(sources), len(sources))
        self._update_index()
        if outcome.problems:
            raise AddError(outcome)
        return outcome

    def remove(self, *match_ids: str) -> None:
        """Delete matches and all that was derived from them. The source files are not touched."""
        with self._store.writing() as connection:
            for match_id in dict.fromkeys(match_ids):
                stored.delete_match(connection, match_id)
        stored.sweep_frames(self._store)
        self._update_index()

    def _write(self, name: str, fingerprint: str, match: Match, derived: Derived) -> StoredMatch:
        store = self._store_or_new()
        with store.locked():
            if old := self._earlier_version(name, match):
                _check_nothing_is_lost(name, old, derived)
                if old.id != match.info.id:
                    match = ids.renamed(match, old.id)
                    derived = derive(match, self._recipe())
            with store.writing() as connection:
                stored.put_match(store, connection, match, fingerprint)
                store_derived(connection, match.info.id, derived)
            stored.sweep_frames(store)
            return next(new for new in self._stored_matches() if new.id == match.info.id)

    def _earlier_version(self, name: str, match: Match) -> StoredMatch | None:
        """The stored match that this one corrects. Another match with its id is never that."""
        info, matches = match.info, self._stored_matches()
        old = next((old for old in matches if old.id == info.id), None)
        if old is None:
            # An id made from the positions changes when they are corrected.
            kin = (m for m in matches if m.vendor == info.vendor and ids.related(m.id, info.id))
            return next((m for m in kin if ids.same_play(self.match(m.id), match)), None)
        # People number their own tables 1, 2, 3 every season.
        vouched = info.vendor != "table" and (old.home, old.away) == (info.home, info.away)
        if old.vendor == info.vendor and (vouched or ids.same_play(self.match(old.id), match)):
            return old
        raise InputError(
            f"{name} has the id of the stored {old.vendor} match {old.id}, {old.home} v "
            f"{old.away}. Give it another with --id, or first run `backline remove {old.id}`."
        )


def _sources(
    inputs: Sequence[Any], vendor: str | None, given: dict[str, Path], details: Details
) -> tuple[list[Source | Loaded], list[str]]:
    from backline.ingest.discover import discover

    paths = [Path(one).expanduser() for one in inputs if isinstance(one, str | os.PathLike)]
    found, problems = discover(paths, vendor, given)
    sources: list[Source | Loaded] = [*found]
    if datasets := [one for one in inputs if not isinstance(one, str | os.PathLike)]:
        from backline.ingest.from_kloppy import loaded

        sources += loaded(datasets)
    if len(sources) > 1 and (given or details.match_id or details.home or details.away):
        raise InputError(
            f"These paths hold {len(sources)} matches, and the files or names given are of one. "
            "Name its tracking file alone."
        )
    return [replace(source, details=details) for source in sources], problems


@contextmanager
def _noting_problems(outcome: Added) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        outcome.problems.append(str(error))


def _check_nothing_is_lost(name: str, old: StoredMatch, derived: Derived) -> None:
    for key, what in (("tracked_minutes", "tracking"), ("event_minutes", "events")):
        if derived.summary[key] < _MAX_SHRINKAGE * old.summary[key]:
            raise InputError(
                f"{name} comes with {derived.summary[key]:.0f} minutes of {what}, and the stored "
                f"match {old.id} has {old.summary[key]:.0f}. Is a file missing or cut off? "
                f"To replace it all the same, first run `backline remove {old.id}`."
            )
