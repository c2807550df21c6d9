"""What a phase model is scored on: all classes, groups of them, and with players hidden."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from backline.encoders.phases.labelling import probabilities
from backline.encoders.phases.network import PhaseNetwork
from backline.evaluation.phases.metrics import HEADLINE, score, score_among
from backline.football.arrays import Floats, Ints
from backline.tactics.phases.gaps import HIDINGS, hidden
from backline.tactics.phases.lessons import Lesson
from backline.tactics.phases.play import Play
from backline.tactics.phases.rules import UNKNOWN

Labeller = Callable[[Play], Floats]
"""A whole match's probabilities, [2, seconds, classes]."""

HIDDEN_SHARE = 0.3
_BLOCKS = ("high_block", "medium_block", "low_block")
_OTHERWISE = ("chaotic", "direct", "quick_break", "set_play", "transition")
# SkillCorner's classes; a taxonomy without them is scored as a whole only.
_GROUPS = {
    "blocks": _BLOCKS,
    "out of possession": (*_BLOCKS, *(f"defending_{name}" for name in _OTHERWISE)),
}


def rows(
    model: str,
    labeller: Labeller,
    lessons: Sequence[Lesson],
    names: Sequence[str],
    hide: bool = False,
) -> Iterator[dict[str, Any]]:
    truth, probability = predictions(labeller, lessons)
    yield {"protocol": "all", "model": model, **score(truth, probability, names)}
    for protocol, group in _GROUPS.items():
        if set(group) <= set(names) and (found := score_among(truth, probability, names, group)):
            yield {"protocol": protocol, "model": model, **found}
    for how in HIDINGS if hide else ():
        found = score(*predictions(_half_blind(labeller, how), lessons), names)
        yield {"protocol": f"hidden {how}", "model": model, **found}


def headline(network: PhaseNetwork, lessons: Sequence[Lesson]) -> dict[str, float]:
    scores = score(*predictions(by_network(network), lessons), network.design.names)
    return {name: scores[name] for name in HEADLINE}


def by_network(network: PhaseNetwork) -> Labeller:
    return lambda play: probabilities(network, play)[:, 0]


def predictions(labeller: Labeller, lessons: Sequence[Lesson]) -> tuple[Ints, Floats]:
    """The labels and the probabilities of every second and team that can be scored."""
    truth = np.concatenate([lesson.truth for lesson in lessons], axis=1)
    probability = np.concatenate([labeller(lesson.play) for lesson in lessons], axis=1)
    return truth[truth != UNKNOWN], probability[truth != UNKNOWN]


def _half_blind(labeller: Labeller, how: str) -> Labeller:
    rng = np.random.default_rng(0)
    return lambda play: labeller(play.hiding(hidden(play, how, HIDDEN_SHARE, rng)))
