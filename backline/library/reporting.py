"""Reports, pictures and exports."""

from backline.library.saving import Saving


class Reporting(Saving):
    pass
