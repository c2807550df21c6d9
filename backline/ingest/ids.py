"""Match ids that are safe in an episode id, a file name and a URL, and never name two matches."""

import hashlib
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np

from backline.football.match import BALL, Match

_MAX_LENGTH = 60
_ROLE_WORDS = r"(?i)raw[ _-]?(tracking)?[ _-]?data.*|tracking|positions|\bdata\b|\..*"
_MADE_UP = re.compile(r"(.+)-([0-9a-f]{8})")
_SAME_PLAY_M = 5.0


def identified(match: Match, name: str) -> Match:
    """The match under its own id if it has one, else under `name` and a digest of its play."""
    given = match.info.id
    if not given:
        centimetres = np.rint(match.xy_m[::10] * 100).astype("<i2")
        return renamed(match, f"{_slug(name)}-{_digest(centimetres.tobytes())}")
    safe = _slug(given)
    return renamed(match, given if safe == given else f"{safe}-{_digest(given.encode())}")


def renamed(match: Match, match_id: str) -> Match:
    """Teams without a name are called after the match, so that no filter mixes them up."""
    info = match.info
    home, away = (
        f"{side} {match_id}" if team.title() in ("", side) or team == f"{side} {info.id}" else team
        for side, team in (("Home", info.home), ("Away", info.away))
    )
    return replace(match, info=replace(info, id=match_id, home=home, away=away))


def name_of(tracking: Path) -> str:
    """What the file's name says besides that it is tracking, or else its folder's name."""
    return re.sub(_ROLE_WORDS, "", tracking.name).strip("_- ") or tracking.absolute().parent.name


def related(one: str, other: str) -> bool:
    """Whether two made-up ids share their name or their digest, and so may be one match."""
    first, second = _MADE_UP.fullmatch(one), _MADE_UP.fullmatch(other)
    return bool(first and second and (first[1] == second[1] or first[2] == second[2]))


def same_play(one: Match, other: Match) -> bool:
    """Whether the ball takes the same course, in the frames in which both show it."""
    apart_m = [np.empty(0)]
    for period in one.periods:
        if twin := other.period(period.number):
            count = min(period.stop - period.start, twin.stop - twin.start)
            here, there = (slice(p.start, p.start + count) for p in (period, twin))
            both = one.present[here, BALL] & other.present[there, BALL]
            gap_m = np.abs(one.xy_m[here, BALL]) - np.abs(other.xy_m[there, BALL])
            apart_m.append(np.hypot(*gap_m[both].T))
    distances_m = np.concatenate(apart_m)
    return bool(len(distances_m) and np.percentile(distances_m, 75) < _SAME_PLAY_M)


def _slug(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w-]+", "-", letters)[:_MAX_LENGTH].strip("-") or "match"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
