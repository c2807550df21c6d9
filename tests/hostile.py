"""A library whose team names would run as markup or as a formula if they were not kept as text."""

import shutil

import pytest

from backline import Library
from tests.scenes import random_scenes, write_skillcorner

SCRIPT = "</script><img src=x onerror=alert(1)> & [a](b) $x^$"
FORMULA = '=HYPERLINK("x","Zürich")'


@pytest.fixture(scope="module")
def hostile(scripted_folder, tmp_path_factory):
    """The three scripted matches, and match 4 between those two teams."""
    folder = tmp_path_factory.mktemp("hostile")
    with Library.open(shutil.copytree(scripted_folder, folder / "library")) as library:
        library.add(write_skillcorner(folder, 4, random_scenes(4), SCRIPT, FORMULA))
        library.set_video_offsets({match: {1: 60, 2: 4000} for match in "1234"})
        yield library
