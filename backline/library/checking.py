"""Quality and integrity."""

from backline.library.searching import Searching


class Checking(Searching):
    pass
