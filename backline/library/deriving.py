"""Everything computed from a match, and the one mechanism that recomputes what is stale."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from backline.encoders.cards import read_card
from backline.football.episode import Anchor, Episode
from backline.football.match import BALL, HZ, Match
from backline.football.phase import PhaseLabels
from backline.football.window import Windows
from backline.library.base import LibraryBase
from backline.library.phase_labelling import PHASES_VERSION, label_phases
from backline.storage import matches as stored
from backline.storage.episodes import Encoded, replace_episodes
from backline.storage.phases import replace_phases
from backline.storage.store import Connection
from backline.tactics import episodes as tactics
from backline.tactics.windows import teams_in_view

if TYPE_CHECKING:
    from backline.encoders.dual_encoder import DualEncoder, Vectors


@dataclass(frozen=True, slots=True)
class Recipe:
    """All that decides what is derived from a match."""

    retrieval_weights: Path
    every_second: bool
    phase_weights: Path

    @property
    def stamp(self) -> str:
        models = " ".join(read_card(w).id for w in (self.retrieval_weights, self.phase_weights))
        versions = f"episodes-{tactics.VERSION} phases-{PHASES_VERSION}"
        return f"{versions} {models}" + " every-second" * self.every_second


@dataclass(frozen=True, slots=True)
class Derived:
    stamp: str
    encoded: Encoded
    summary: dict[str, Any]
    phases: PhaseLabels


def derive(match: Match, recipe: Recipe) -> Derived:
    episodes, dropped = tactics.find_episodes(match)
    summary = _summary(match, episodes, dropped)
    if recipe.every_second:
        episodes += tactics.every_second(match, episodes)
    phases, episodes = label_phases(match, episodes, recipe.phase_weights)
    windows = tactics.windows_of(match, episodes)
    encoder = load_encoder(recipe.retrieval_weights)
    encoded = Encoded(episodes, windows, encoder.index_vectors(windows), ask(encoder, windows))
    return Derived(recipe.stamp, encoded, summary, phases)


def store_derived(connection: Connection, match_id: str, derived: Derived) -> None:
    replace_episodes(connection, match_id, derived.encoded)
    replace_phases(connection, match_id, derived.phases)
    stored.mark_derived(connection, match_id, derived.stamp, derived.summary)


def ask(encoder: "DualEncoder", windows: Windows) -> "Vectors":
    """[windows, 2, size]: the query vectors of each attack and of its mirror image."""
    return np.stack([encoder.query_vectors(w) for w in (windows, windows.mirrored())], axis=1)


@lru_cache(maxsize=2)
def load_encoder(weights: Path) -> "DualEncoder":
    from backline.encoders import weights_io
    from backline.encoders.dual_encoder import DualEncoder

    return weights_io.load(DualEncoder(), weights)


class Deriving(LibraryBase):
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
        if not self._stale(self._recipe()):
            return
        with self._store.locked():
            recipe = self._recipe()
            stale = self._stale(recipe)
            for done, match_id in enumerate(stale):
                self._progress("Rebuilding episodes", done, len(stale))
                derived = derive(self.match(match_id), recipe)
                with self._store.writing() as connection:
                    store_derived(connection, match_id, derived)
            self._progress("Rebuilding episodes", len(stale), len(stale))

    def _stale(self, recipe: Recipe) -> list[str]:
        with self._store.reading() as connection:
            return stored.stale_matches(connection, recipe.stamp)


def tracked_minutes(match: Match) -> float:
    return round(float((teams_in_view(match) & match.present[:, BALL]).sum()) / HZ / 60, 2)


def event_minutes(match: Match) -> float:
    return round(float(match.has_events.sum()) / HZ / 60, 2)


def _summary(
    match: Match, episodes: list[Episode], dropped: list[tactics.Dropped]
) -> dict[str, Any]:
    anchors = Counter([episode.anchor for episode in episodes] + [lost.anchor for lost in dropped])
    return {
        "episodes": len(episodes),
        "tracked_minutes": tracked_minutes(match),
        "event_minutes": event_minutes(match),
        "events": Counter(event.kind.value for event in match.events if not event.implied),
        "anchors": {anchor.value: anchors[anchor] for anchor in Anchor},
        "dropped": [asdict(lost) for lost in dropped],
        "warnings": list(match.warnings),
    }
