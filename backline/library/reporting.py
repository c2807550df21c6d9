"""Pages, pictures and playlists."""

from backline.library.searching import Searching


class Reporting(Searching):
    pass
