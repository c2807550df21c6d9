"""The match clock that people read, and the per-period clock that Backline keeps."""

import re

from backline.football.errors import InputError

PERIOD_STARTS_S = {1: 0, 2: 45 * 60, 3: 90 * 60, 4: 105 * 60}
PERIOD_LENGTHS_S = {1: 45 * 60, 2: 45 * 60, 3: 15 * 60, 4: 15 * 60}


def match_clock(period: int, time_s: float) -> str:
    """'63:20', or '45+2:10' in added time, so that no two moments read the same."""
    start, length = PERIOD_STARTS_S[period], PERIOD_LENGTHS_S[period]
    if time_s < length:
        return _minutes(start + time_s)
    return f"{(start + length) // 60}+{_minutes(time_s - length)}"


def parse_clock(text: str) -> tuple[int, float]:
    """The period and its seconds for '63:20', '63' or, in added time, '45+2:10'."""
    found = re.fullmatch(r"(?:(45|90|105|120)\+)?(\d{1,3})(?::([0-5]\d(?:\.\d+)?))?", text.strip())
    if found is None:
        raise InputError(f"{text!r} is not a match time. Write 63:20, or 45+2:10 in added time.")
    seconds = int(found[2]) * 60 + float(found[3] or 0)
    if found[1]:
        end_s = int(found[1]) * 60
        period = max(number for number, start in PERIOD_STARTS_S.items() if start < end_s)
        return period, PERIOD_LENGTHS_S[period] + seconds
    period = max(number for number, start in PERIOD_STARTS_S.items() if start <= seconds)
    return period, seconds - PERIOD_STARTS_S[period]


def _minutes(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02d}"
