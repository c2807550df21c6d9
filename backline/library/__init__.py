"""The public Python API, and the only place where the parts are wired together."""

from backline.library.adding import Adding
from backline.library.checking import Checking
from backline.library.explaining import Explaining
from backline.library.phases import Phases
from backline.library.reporting import Reporting
from backline.library.splitting import Splitting


class Library(Adding, Checking, Reporting, Explaining, Phases, Splitting):
    """A folder of matches to search.

    >>> library = Library.open("season-24")
    >>> library.add("downloads/skillcorner")
    >>> for result in library.find(library.episodes(anchor="goal")[0].id, k=5):
    ...     print(result.defending_team, result.distance_m)
    """
