"""What filters and shortlists need to know of every indexed episode, as compact columns."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from backline.football.arrays import Ints, Mask
from backline.football.episode import SET_PIECES, Anchor, Detail, Episode, Split
from backline.football.errors import InputError
from backline.football.match import BALL
from backline.football.names import phase_name, resolve_team
from backline.football.phase import PHASE_NAMES
from backline.football.window import SEARCH_TIMES_S, Windows
from backline.retrieval import contrast
from backline.retrieval.filters import Filters, OutcomeFilter, Score, Zone

_WORDS = (
    "match",
    "attacking_team",
    "defending_team",
    "anchor",
    "setting",
    "detail",
    "score",
    "split",
    "phase",
)
_COLUMNS: dict[str, type[np.generic]] = {
    **dict.fromkeys(_WORDS, np.int16),
    **dict.fromkeys(contrast.FACTS, np.float32),  # NaN where unknown
    "row": np.int64,  # in the store
    "attack": np.int64,  # the row of the possession's first episode
    "period": np.int8,
    "time_s": np.float32,
    "zones": np.int8,  # a bit for each Zone
    "shots_known": np.bool_,
    "anchored": np.bool_,
}
_ZONE_BITS = {zone: 1 << bit for bit, zone in enumerate(Zone)}
_SAME_PLAY_S = 15.0
_KEPT_MASKS = 32
_FAR_DM = 10_000  # where an unseen ball is put

Columns = dict[str, np.ndarray]


def _no_columns() -> Columns:
    paths = np.empty((0, len(SEARCH_TIMES_S), 2), np.int16)
    return {name: np.empty(0, kind) for name, kind in _COLUMNS.items()} | {"ball_dm": paths}


@dataclass(slots=True, eq=False)
class Catalogue:
    columns: Columns = field(default_factory=_no_columns)
    words: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _WORDS})

    _masks: dict[tuple[str, frozenset[str]], Mask] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.columns["row"])

    def entries(
        self,
        rows: Sequence[int],
        episodes: Sequence[Episode],
        windows: Windows,
        split: Split | None,
    ) -> Columns:
        """One match's episodes, for `extend`."""
        first_rows: dict[str, int] = {}
        code = cache(self._code)
        entries = [
            {name: code(name, word) for name, word in _words_of(episode, split).items()}
            | {name: episode.facts[name] for name in contrast.FACTS}
            | {
                "row": row,
                "attack": first_rows.setdefault(episode.attack, row),
                "period": episode.period,
                "time_s": episode.time_s,
                "zones": sum(_ZONE_BITS[zone] for zone in Zone.of(episode.facts)),
                "shots_known": episode.shots_known,
                "anchored": episode.anchored,
            }
            for row, episode in zip(rows, episodes, strict=True)
        ]
        seen = windows.present[:, :, BALL, None]
        ball_dm = np.where(seen, windows.xy_m[:, :, BALL] * 10, _FAR_DM)
        columns = {
            n: np.array([entry[n] for entry in entries], kind) for n, kind in _COLUMNS.items()
        }
        return columns | {"ball_dm": np.rint(ball_dm).astype(np.int16)}

    def extend(self, matches: Sequence[Columns]) -> None:
        self._masks.clear()
        for name, column in self.columns.items():
            self.columns[name] = np.concatenate([column, *(match[name] for match in matches)])

    def rows(self, positions: Ints) -> list[int]:
        return [int(row) for row in self.columns["row"][positions].tolist()]

    def among(self, name: str, words: Collection[str]) -> Mask:
        """Most searches ask for the same few masks, so they are kept."""
        if (found := self._masks.get(key := (name, frozenset(words)))) is None:
            if len(self._masks) >= _KEPT_MASKS:
                self._masks.clear()
            found = np.zeros(len(self), np.bool_)
            for code, word in enumerate(self.words[name]):
                if word in words:
                    found |= self.columns[name] == code
            self._masks[key] = found
        return found.copy()

    def allowed(self, filters: Filters, default: OutcomeFilter) -> Mask:
        # No shot or goal is `no-shot`: asking for such an anchor means any outcome.
        telling = filters.anchor in (Anchor.SHOT, Anchor.GOAL, Anchor.PENALTY, Anchor.FOUL)
        outcome = OutcomeFilter(filters.outcome or (OutcomeFilter.ANY if telling else default))
        mask = self.among("detail", [detail for detail in Detail if outcome.allows(detail)])
        for name in ("match", "anchor", "score", "split"):
            if (word := getattr(filters, name)) is not None:
                mask &= self.among(name, [word])
        for name in ("attacking_team", "defending_team"):
            if (team := getattr(filters, name)) is not None:
                teams = self.words["attacking_team"] + self.words["defending_team"]
                mask &= self.among(name, resolve_team(team, teams))
        if filters.phase is not None:
            known = sorted({*PHASE_NAMES, *self.words["phase"]} - {""})
            if (phase := phase_name(filters.phase)) not in known:
                raise InputError(f"{filters.phase!r} is no phase. Choose from: {', '.join(known)}.")
            mask &= self.among("phase", [phase])
        if filters.period is not None:
            mask &= self.columns["period"] == filters.period
        if filters.zone is not None:
            mask &= self.columns["zones"] & _ZONE_BITS[Zone(filters.zone)] != 0
        return mask

    def same_kind(self, query: Episode | None) -> Mask:
        """A restart goes with restarts of its kind, and open play with open play."""
        if query is not None and query.anchor in SET_PIECES:
            return self.among("anchor", [query.anchor])
        return self.among("setting", [query.setting if query else Anchor.OPEN_PLAY])

    def elsewhere(
        self, query: Episode, own_attack: Callable[[], list[int]], same_match: bool
    ) -> Mask:
        """Other matches; and, if asked or if there is no other, other moments of the query's."""
        other = ~self.among("match", [query.match])
        if other.any() and not same_match:
            return other
        own = np.flatnonzero(~other)
        apart = np.abs(self.columns["time_s"][own] - query.time_s) > _SAME_PLAY_S
        apart |= self.columns["period"][own] != query.period
        other[own] = apart & ~np.isin(self.columns["row"][own], own_attack())
        return other

    def _code(self, name: str, word: str) -> int:
        if word not in self.words[name]:
            self.words[name].append(word)
        return self.words[name].index(word)


def _words_of(episode: Episode, split: Split | None) -> dict[str, str]:
    return {name: str(getattr(episode, name)) for name in _WORDS[:6]} | {
        "score": str(Score.of(episode.goal_difference) or ""),
        "split": str(split or ""),
        "phase": str(episode.facts.get("defending_phase") or ""),
    }
