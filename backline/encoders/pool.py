"""Drawing groups of similar moments from matches, for training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from backline.football.arrays import Floats, Ints, Mask
from backline.football.episode import Episode
from backline.football.match import HZ, Match
from backline.football.window import SEARCH_TIMES_S, Windows
from backline.tactics.facts import FACTS
from backline.tactics.signature import signature
from backline.tactics.windows import cut, live_frames

_EVERY_S = 1.0
_NEAREST = 4  # the tightest neighbourhood holds this many groups
_PLACE = [column for column, fact in enumerate(FACTS) if fact.name.endswith(("_x_m", "_y_m"))]
_OVERLAP_FRAMES = float(np.ptp(SEARCH_TIMES_S)) * HZ


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    windows: Windows
    overlapping: Mask  # [windows, windows]; they share frames


class PlayPool:
    """Every second of live play and every episode of some matches, in both mirror images."""

    def __init__(self, matches: Sequence[tuple[Match, Sequence[Episode]]]) -> None:
        self._matches = [match for match, _ in matches]
        parts, signatures = [], []
        for index, (match, episodes) in enumerate(matches):
            live = live_frames(match, _EVERY_S)
            anchors = [match.frame_at(episode.period, episode.time_s) for episode in episodes]
            frames = np.array([*live, *anchors], dtype=np.int64)
            sides = [*match.possession[live], *(e.attacking_side.code for e in episodes)]
            windows = cut(match, frames, np.array(sides, dtype=np.int64))
            for mirrored in (False, True):
                is_episode = np.arange(len(frames)) >= len(live)
                parts.append(
                    np.stack(np.broadcast_arrays(index, frames, sides, mirrored, is_episode))
                )
                signatures.append(signature(windows.mirrored(mirrored))[:, _PLACE])
        columns = np.concatenate(parts, axis=1).astype(np.int64)
        self._match, self._frame, self._side, self._mirrored, is_episode = columns
        self._episodes = np.flatnonzero(is_episode)
        self._signatures: Floats = np.concatenate(signatures)

    def __len__(self) -> int:
        return len(self._frame)

    def group(self, size: int, rng: np.random.Generator, episodes_only: bool) -> Group:
        """Moments around a random one. Near neighbours are what a search has to tell apart, so
        most neighbourhoods are tight; some span the pitch."""
        rows = self._episodes if episodes_only and len(self._episodes) else np.arange(len(self))
        offset = self._signatures[rows] - self._signatures[rng.choice(rows)]
        tightest = min(size * (1 if episodes_only else _NEAREST), len(rows))
        reach = int(tightest * (len(rows) / tightest) ** (rng.random() ** 2))
        nearest = np.argpartition(np.einsum("ij,ij->i", offset, offset), reach - 1)[:reach]
        return self._cut(np.sort(rng.choice(rows[nearest], size, replace=reach < size)), rng)

    def _cut(self, rows: Ints, rng: np.random.Generator) -> Group:
        match, side = self._match[rows], self._side[rows]
        frame = self._frame[rows] + rng.integers(-HZ // 2, HZ // 2, len(rows))
        windows = Windows.join(
            [
                cut(self._matches[index], frame[match == index].clip(0), side[match == index])
                for index in np.unique(match)
            ]
        )
        overlapping = (match[:, None] == match) & (np.abs(frame[:, None] - frame) < _OVERLAP_FRAMES)
        return Group(windows.mirrored(self._mirrored[rows] == 1), overlapping)
