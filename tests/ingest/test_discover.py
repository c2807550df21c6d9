"""Finding matches in folders as people keep them."""

import shutil

from backline.ingest.discover import discover
from tests.ingest.reading import SAMPLES


def copy(folder, **names):
    for sample, name in names.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(next(SAMPLES.glob(f"{sample}.*")), folder / name)


def test_linked_folders_are_entered_once_and_hidden_ones_never(tmp_path):
    for folder in ("disk/game", "season/.trash"):
        copy(tmp_path / folder, metrica_home="home.csv", metrica_away="away.csv")
    (tmp_path / "season" / "round 1").symlink_to(tmp_path / "disk" / "game")
    (tmp_path / "season" / "latest").symlink_to(tmp_path / "season")
    (source,), problems = discover([tmp_path / "season"])
    assert source.files["tracking"].parent.name == "round 1" and not problems


def test_pffs_tracking_folder_finds_the_folders_beside_it(tmp_path):
    copy(
        tmp_path,
        pff_3812="Tracking Data/3812.jsonl",
        pff_metadata_3812="Metadata/3812.json",
        pff_rosters_3812="Rosters/3812.json",
    )
    (source,), problems = discover([tmp_path / "Tracking Data"])
    assert len(source.paths) == 3 and not problems


def test_two_tracking_files_do_not_share_a_meta_file_unless_they_are_copies(tmp_path):
    shutil.copy(SAMPLES / "tracab_meta.xml", tmp_path)
    lines = (SAMPLES / "tracab_raw.dat").read_text().splitlines(keepends=True)
    for name in ("first", "second"):
        (tmp_path / f"{name}.dat").write_text("".join(lines))
    assert not discover([tmp_path])[1]
    (tmp_path / "second.dat").write_text("".join(lines[4:]))
    sources, (problem,) = discover([tmp_path])
    assert not sources and "could both be the tracking of" in problem
    assert len(discover([tmp_path / "first.dat"])[0]) == 1
