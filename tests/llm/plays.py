"""Episodes with any facts at all."""

from hypothesis import strategies as st

from backline.football.answer import Answer, Result
from backline.football.episode import Anchor, Detail, Episode
from backline.football.match import Side
from backline.tactics.facts import FACTS, mirror_facts

_SIGNED = ("_x_m", "_y_m", "progress_m", "advance_m", "retreat_m")
_SHAPE = {fact.name for fact in FACTS if fact.view != "ball"} - {"pressure_m"}


@st.composite
def facts(draw):
    rng, found = draw(st.randoms(use_true_random=True)), {}
    for fact in FACTS:
        value = rng.gauss(fact.centre, fact.scale)
        value = value if fact.name.endswith(_SIGNED) else abs(value)
        found[fact.name] = round(value) if fact.unit == "players" else round(value, 1)
    unknown = draw(st.sampled_from([(), (), (), _SHAPE, found, ["ball_start_x_m"]]))
    return found | dict.fromkeys(unknown) | {"defenders_in_view": rng.choice([10, 10, 9, 7])}


def episode(facts, anchor=Anchor.OPEN_PLAY, detail=Detail.TURNOVER, team="Blues"):
    return Episode(
        *(f"77-p1-60.0-{anchor}", "77", 1, 60.0, anchor, Side.HOME, "Reds", team, detail),
        *("77-p1-50.0-home", Anchor.OPEN_PLAY, True, 0),
        facts=facts,
    )


def answer_of(query, found, mirrored=False):
    shown = mirror_facts(found.facts) if mirrored else found.facts
    return Answer(query, (Result.of(found, facts=shown, score=1, distance_m=1, mirrored=mirrored),))
