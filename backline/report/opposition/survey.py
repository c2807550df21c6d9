"""Time in each phase and the blocks' shapes, gathered match by match."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from backline.football.episode import Episode
from backline.football.match import EventKind, Match, Side
from backline.football.phase import Phase, PhaseLabels, Spell
from backline.football.playlist import Mark
from backline.report.clips import CLIP_TIMES_S
from backline.report.opposition.content import Block, PhaseTime
from backline.tactics.blocks import BLOCKS, BlockSize, Stances, formation, stances

_SPELLS_SHOWN = 8
_MIN_MOMENTS = 10
_DEFENDING_FIRST = (*BLOCKS, Phase.DEFENSIVE_TRANSITION)


class Survey:
    def __init__(self) -> None:
        self.goals_against = 0
        self._own_s, self._library_s = Counter[str](), Counter[str]()
        self._own: dict[str, list[Stances]] = defaultdict(list)
        self._library: dict[str, list[Stances]] = defaultdict(list)
        self._spells: dict[str, list[tuple[float, Mark]]] = defaultdict(list)

    def add_to_average(self, labels: PhaseLabels, match: Match | None) -> None:
        """Without the `match`, only its time in each phase counts."""
        for side in Side:
            self._library_s.update(_in_a_phase(labels, side))
            if match:
                _add_stances(self._library, match, labels, side)

    def add_own(self, labels: PhaseLabels, match: Match, side: Side) -> None:
        self._own_s.update(_in_a_phase(labels, side))
        _add_stances(self._own, match, labels, side)
        goals = [event for event in match.events if event.kind is EventKind.GOAL]
        self.goals_against += sum(goal.side is side.other for goal in goals)
        for spell in labels.spells():
            if spell.side is side and (mark := _mark(match, spell)):
                self._spells[spell.phase].append((spell.end_s - spell.start_s, mark))

    def longest_spells(self, phase: str) -> list[Mark]:
        ranked = sorted(self._spells[phase], key=lambda spell: -spell[0])
        return [mark for _, mark in ranked[:_SPELLS_SHOWN]]

    @property
    def names(self) -> list[str]:
        first = [str(phase) for phase in _DEFENDING_FIRST if phase in self._library_s]
        return first + [phase for phase in self._library_s if phase not in first]

    def phases(self, episodes: Mapping[Mark, Episode]) -> list[PhaseTime]:
        own_s, library_s = self._own_s.total(), self._library_s.total()
        return [
            PhaseTime(
                phase,
                self._own_s[phase],
                self._own_s[phase] / own_s,
                self._library_s[phase],
                self._library_s[phase] / library_s,
                tuple(episodes[mark] for mark in self.longest_spells(phase)),
            )
            for phase in self.names
            if own_s
        ]

    def blocks(self, phases: Sequence[PhaseTime]) -> list[Block]:
        """Those that the team was seen in often enough to have a shape."""
        stood = {
            time: Stances.join(self._own[time.phase]) for time in phases if time.phase in BLOCKS
        }
        return [
            Block(
                time,
                formation(own),
                BlockSize.of(own),
                BlockSize.of(Stances.join(self._library[time.phase]) or own),
            )
            for time, own in stood.items()
            if len(own) >= _MIN_MOMENTS
        ]


def _in_a_phase(labels: PhaseLabels, side: Side) -> dict[str, int]:
    return {name: s for name, s in labels.seconds_in(side).items() if name != Phase.NO_PHASE}


def _add_stances(
    stood: Mapping[str, list[Stances]], match: Match, labels: PhaseLabels, side: Side
) -> None:
    for block in BLOCKS:
        stood[block].append(stances(match, labels, side, block))


def _mark(match: Match, spell: Spell) -> Mark | None:
    """A clip that opens with the spell, seen from the team that mostly has the ball in it."""
    time_s = float(min(spell.start_s - CLIP_TIMES_S[0], spell.end_s - 1))
    start, frame = (match.frame_at(spell.period, s) for s in (spell.start_s, time_s))
    if start is None or frame is None:
        return None
    owners = match.possession[start : frame + 1]
    has_ball = (owners == spell.side.code).sum() > (owners == spell.side.other.code).sum()
    return Mark(match.info.id, spell.period, time_s, spell.side if has_ball else spell.side.other)
