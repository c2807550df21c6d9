"""Matching the names that people type."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from backline.football.errors import NotFoundError


def resolve_team(typed: str, teams: Iterable[str]) -> set[str]:
    """The spellings in `teams` of the one team meant, whatever the case or accents."""
    spellings: dict[str, set[str]] = {}
    for team in teams:
        spellings.setdefault(_folded(team), set()).add(team)
    wanted = _folded(typed)
    hits = [wanted] if wanted in spellings else [name for name in spellings if wanted in name]
    if len(hits) == 1 and wanted:
        return spellings[hits[0]]
    nearest = hits or difflib.get_close_matches(wanted, spellings, n=3, cutoff=0)
    names = ", ".join(min(spellings[name]) for name in nearest[:6])
    problem = "fits several teams" if hits else "is no team in this library"
    raise NotFoundError(f"{typed!r} {problem}. Did you mean one of: {names}?")


def phase_name(typed: str) -> str:
    """'Low Block', 'low-block' and 'LOW_BLOCK' are one phase."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", typed).casefold()).strip("_")


def _folded(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold().translate(_STROKED))
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


# Unicode does not split these into a letter and a mark.
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "\u0131": "i"})
