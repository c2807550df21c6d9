import json
import sqlite3
from contextlib import closing

import pytest

from backline.retrieval.index import Index
from tests.ingest import layouts
from tests.ingest.exports import export


def change(library, statement):
    with closing(sqlite3.connect(library.folder / "backline.sqlite")) as database, database:
        assert database.execute(statement).rowcount


def test_check_reports_each_matchs_quality(run, library, tmp_path):
    exported = export(library.match("1")).moved([0, -20])
    exported.halves[0].ball_m[520:580] = float("nan")
    path = layouts.cdf(exported, tmp_path) / "tracking.jsonl"
    path.write_text(path.read_text() + path.read_text().splitlines()[0])
    library.add(tmp_path / "tracking.jsonl")
    report = json.loads(run("check", "--json").stdout)
    match = report["matches"][-1]
    assert report["sound"] and report["pairs"] is None
    assert (match["duplicate_frames"], match["event_offset_p2_s"]) == (1, 20)
    assert (match["home_attacks_p1"], match["home_attacks_p2"]) == ("right", "left")
    assert 0 < match["ball_missing"] < 0.03 and match["players_in_view"] == 22
    text = run("check").stdout
    assert "no ball within a second: shot 0:55" in text and "+20.0 s in period 2" in text


def test_a_split_library_has_its_pairs_checked(run, library):
    library.split()
    assert f"Its {len(library.pairs())} pairs stay in their splits" in run("check").stdout
    other = library.episodes(match="2")[0].id
    change(
        library,
        f"UPDATE pairs SET candidate = '{other}' WHERE kind = 'pos_same' AND query LIKE '1-%'",
    )
    assert "cross from one split to another" in run("check", status=1).stderr


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("UPDATE episodes SET search_window = x'00' WHERE row = 1", "wrong shape"),
        ("UPDATE episodes SET index_vector = x'0000c07f' WHERE row = 1", "wrong shape"),
        ("DELETE FROM episodes WHERE row = 1", "of its"),
    ],
)
def test_damaged_episodes_are_found(run, library, statement, fault):
    change(library, statement)
    result = run("check", "--json", status=1)
    assert fault in result.stderr and not json.loads(result.stdout)["sound"]


def test_a_damaged_frames_file_is_found_and_the_other_matches_are_reported(run, library):
    next((library.folder / "matches").iterdir()).write_bytes(b"PAR1")
    result = run("check", status=1)
    assert "is missing or damaged" in result.stderr and result.stdout.count("Coverage") == 2


def test_an_index_out_of_step_is_found(run, library):
    path = library.folder / "backline-index.npz"
    index = Index.read(path)
    index.vectors.add(index.vectors.reconstruct_n(0, 1))
    path.write_bytes(index.to_bytes())
    assert "The index, with" in run("check", status=1).stderr
    path.unlink()
    run("check")
