import json

import pytest

from backline import BacklineError, Library
from tests.scenes import random_scenes, write_skillcorner


def one_half(folder, period):
    match = write_skillcorner(folder, 7, random_scenes(7, 4), events=False)
    tracking = next(match.glob("*.jsonl"))
    lines = tracking.read_text().splitlines(keepends=True)
    tracking.write_text("".join(line for line in lines if json.loads(line)["period"] == period))
    return match


def test_one_half_does_not_replace_the_other(tmp_path):
    with Library.open(tmp_path / "library") as library:
        library.add(one_half(tmp_path / "first", 1))
        with pytest.raises(BacklineError, match="0 minutes of tracking in period 1"):
            library.add(one_half(tmp_path / "second", 2))
        assert [period.number for period in library.match("7").periods] == [1]


def test_two_versions_in_one_folder_do_not_take_turns(tmp_path):
    for seed in (1, 2):
        write_skillcorner(tmp_path / "downloads" / f"v{seed}", 7, random_scenes(seed, 2))
    with Library.open(tmp_path / "library") as library:
        kept = set()
        for _ in range(2):
            with pytest.raises(BacklineError, match="second version of match 7"):
                library.add(tmp_path / "downloads")
            kept.add(library.matches()[0].fingerprint)
        assert len(kept) == 1


def test_a_match_under_a_second_id_is_pointed_out(library, downloads):
    (again,) = library.add(downloads / "1", match_id="cup").added
    assert "repeats match 1" in again.summary["warnings"][-1]
