"""The public Python API, and the only place where the parts are wired together."""

from backline.library.adding import Adding
from backline.library.checking import Checking
from backline.library.explaining import Explaining
from backline.library.exporting import Exporting
from backline.library.phases import Phases
from backline.library.reporting import Reporting
from backline.library.responses import Responses
from backline.library.text_search import TextSearch


class Library(Adding, Checking, Reporting, Explaining, Phases, Responses, Exporting, TextSearch):
    """A folder of matches to search.

    >>> library = Library.open("season-24")
    >>> library.add("downloads/skillcorner")
    >>> for result in library.find(library.episodes(anchor="goal")[0].id, k=5):
    ...     print(result.defending_team, result.distance_m)
    """
