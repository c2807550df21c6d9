"""Colours that stay apart for every common colour blindness."""

import zlib

from backline.football.phase import Phase

ATTACK, DEFENCE, INK, MUTED = "#f0a020", "#0072b2", "#17222b", "#56646f"

# Blocks are blues that darken as they drop; with the ball a team is warm.
_PHASES: dict[str, str] = {
    Phase.HIGH_BLOCK: "#a6d8f5",
    Phase.MID_BLOCK: "#3a9ad9",
    Phase.LOW_BLOCK: "#08406b",
    Phase.DEFENSIVE_TRANSITION: "#cc79a7",
    Phase.BUILD_UP: "#f3c75b",
    Phase.COUNTER_ATTACK: "#c24a00",
}
_OTHERS = ("#009e73", "#999933", "#882255", "#44aa99", "#aa4499", "#777777", "#332288")


def phase_colour(name: str) -> str:
    return _PHASES.get(name) or _OTHERS[zlib.crc32(name.encode()) % len(_OTHERS)]
