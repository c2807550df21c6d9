"""How similar attacks that led to a shot were met, beside those that did not."""

from collections.abc import Mapping
from statistics import NormalDist

import numpy as np

from backline.football.answer import Contrast, Difference
from backline.football.arrays import Floats, Mask
from backline.football.episode import Detail
from backline.tactics.facts import FACT_BY_NAME

SIMILAR_POSSESSIONS = 80
MIN_GROUP = 15
WITH_SHOT = (Detail.SHOT, Detail.GOAL)
UNCLEAR = (Detail.PENALTY_WON, Detail.PERIOD_END, Detail.UNRESOLVED)

# Fixed in advance: picking the facts that happen to differ would find something every time.
FACTS = {
    "line_height_m": "Line height",
    "pressure_m": "Nearest defender to the ball",
    "defence_width_m": "Width of the defence",
    "defenders_goal_side": "Defenders goal-side",
}


def contrast(facts: Mapping[str, Floats], led_to_shot: Mask, farthest_m: float) -> Contrast:
    """Compare similar attacks, one a possession and all with a known ending, by each of FACTS."""
    shot, none = np.flatnonzero(led_to_shot), np.flatnonzero(~led_to_shot)
    if not len(led_to_shot):
        verdict = "No similar attack has events, so Backline cannot tell what goes with a shot."
        return Contrast(0, 0, (), (verdict,))
    nearest = f"{len(led_to_shot)} nearest attacks (within {farthest_m:.0f} m)"
    opening = f"Of the {nearest}, {len(shot)} led to a shot"
    if min(len(shot), len(none)) < MIN_GROUP:
        verdict = (
            f"{opening}. With under {MIN_GROUP} in a group, Backline cannot tell how they differ."
        )
        return Contrast(len(shot), len(none), (), (verdict,))
    found = {fact: _difference(fact, facts[fact][shot], facts[fact][none]) for fact in FACTS}
    sentences = [_sentence(fact, difference) for fact, difference in found.items()]
    caveat = f"{opening} and {len(none)} did not. Differences are associations, not causes."
    differences = tuple(difference for difference in found.values() if difference)
    return Contrast(len(shot), len(none), differences, (caveat, *sentences))


def _difference(fact: str, *groups: Floats) -> Difference | None:
    """Welch's interval for the difference of the means."""
    shot, none = (group[~np.isnan(group)].astype(float) for group in groups)
    if min(len(shot), len(none)) < MIN_GROUP:
        return None
    variances = np.array([values.var(ddof=1) / len(values) for values in (shot, none)]) + 1e-12
    freedom = variances.sum() ** 2 / (variances**2 / [len(shot) - 1, len(none) - 1]).sum()
    margin = _student_975(freedom) * np.sqrt(variances.sum())
    gap = shot.mean() - none.mean()
    figures = np.round([shot.mean(), none.mean(), gap - margin, gap + margin], 2).tolist()
    with_shot, without_shot, low, high = figures
    return Difference(fact, with_shot, without_shot, low, high, (len(shot), len(none)))


def _student_975(freedom: float) -> float:
    """Within 0.001 from 14 degrees of freedom; importing SciPy's would double a search's time."""
    z = NormalDist().inv_cdf(0.975)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def _sentence(fact: str, found: Difference | None) -> str:
    if found is None:
        return f"{FACTS[fact]}: too few attacks show it to tell."
    unit = " m" if FACT_BY_NAME[fact].unit == "m" else ""
    clear = "" if found.low > 0 or found.high < 0 else ", no clear difference"
    return (
        f"{FACTS[fact]}: {found.with_shot:.1f}{unit} with a shot (n={found.possessions[0]}), "
        f"{found.without_shot:.1f}{unit} without (n={found.possessions[1]}); "
        f"95% interval of the gap {found.low:+.1f} to {found.high:+.1f}{clear}."
    )
