"""Reports, pictures and exports."""

from backline.library.searching import Searching
from backline.library.video import Video


class Reporting(Searching, Video):
    pass
