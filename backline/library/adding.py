"""Adding and removing matches."""

from dataclasses import dataclass, field
from pathlib import Path

from backline.football.errors import InputError
from backline.football.match import Match
from backline.ingest.source import Source
from backline.library.deriving import Derived, derive, store_derived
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


class Adding(Indexing):
    def add(self, *paths: str | Path) -> Added:
        """Add every match in these folders or files, each all or nothing.

        The same files again change nothing. Corrected files replace their match, which keeps its
        split. Raises AddError, after adding the rest, if any were refused.
        """
        from backline.ingest.discover import discover

        sources, problems = discover(Path(path).expanduser() for path in paths)
        outcome = Added(problems=problems)
        for done, source in enumerate(sources):
            self._progress("Adding matches", done, len(sources))
            try:
                self._add(source, outcome)
            except InputError as error:
                outcome.problems.append(str(error))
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

    def _add(self, source: Source, outcome: Added) -> None:
        fingerprint = source.fingerprint()
        if same := [match for match in self._stored_matches() if match.fingerprint == fingerprint]:
            outcome.unchanged.extend(same)
            return
        match = source.read()
        derived = derive(match, self._recipe())
        store = self._store_or_new()
        with store.writing() as connection:
            for old in stored.list_matches(connection):
                if old.id == match.info.id:
                    _check_replacement(source, old, match, derived)
            stored.put_match(store, connection, match, fingerprint)
            store_derived(connection, match.info.id, derived)
        stored.sweep_frames(store)
        outcome.added.extend(new for new in self._stored_matches() if new.id == match.info.id)


def _check_replacement(source: Source, old: StoredMatch, match: Match, derived: Derived) -> None:
    """Refuse files that would make the library lose what it has."""
    remedy = f"To replace it all the same, first run `backline remove {old.id}`."
    if old.vendor != match.info.vendor:
        raise InputError(
            f"{source.name} has the id of the stored {old.vendor} match {old.id}, "
            f"{old.home} v {old.away}. {remedy}"
        )
    for key, what in (("tracked_minutes", "tracking"), ("event_minutes", "events")):
        if derived.summary[key] < _MAX_SHRINKAGE * old.summary[key]:
            raise InputError(
                f"{source.name} comes with {derived.summary[key]:.0f} minutes of {what}, and the "
                f"stored match {old.id} has {old.summary[key]:.0f}. Is a file missing or cut off? "
                + remedy
            )
