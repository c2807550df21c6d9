"""The plain tables, as people save them."""

import numpy as np
import pytest

from backline.football.errors import InputError
from backline.football.match import BALL, EventKind, Side
from backline.ingest.discover import discover
from tests.ingest import layouts
from tests.ingest.reading import read

TRACKING = """period,time_s,team,player,x,y,team_name
1,0.0,home,7,-12.5,3,Köln
1,0.0,away,7,8,-20,Ajax
1,0.0,ball,,0.5,0.1,
1,0.2,home,7,-12,3,Köln
1,0.2,away,7,8,-19,Ajax
1,0.2,ball,,1.5,0.1,
"""
EVENTS = "period,time_s,team,type\n1,0.1,Ajax,Free Kick\n"


def folder_of(folder, tracking=TRACKING, events=EVENTS):
    (folder / "run.csv").write_text(tracking, "utf-8")
    (folder / "notes.csv").write_text(events, "utf-8")
    return folder


def test_the_smallest_tables_are_a_match(tmp_path):
    match = read(folder_of(tmp_path))
    assert (match.info.home, match.info.away, len(match.players)) == ("Köln", "Ajax", 2)
    assert match.xy_m[1, BALL].tolist() == pytest.approx([1.0, 0.1])
    assert [(event.kind, event.side) for event in match.events] == [
        (EventKind.FREE_KICK, Side.AWAY)
    ]


def test_a_spreadsheets_way_of_saving_gives_the_same_match(exported, tmp_path):
    clean = read(layouts.table(exported, tmp_path))
    for path in tmp_path.iterdir():
        header, *lines = path.read_text().replace(",", ";").replace(".", ",").splitlines()
        rows = ["Cup final;;", "", header.upper(), *lines[:9], ";;;", *lines[9:], ""]
        path.write_text("\r\n".join(rows).replace("home", "Home"))
    again = read(tmp_path)
    np.testing.assert_array_equal(again.xy_m, clean.xy_m)
    np.testing.assert_array_equal(again.possession, clean.possession)
    assert (again.info, again.events) == (clean.info, clean.events)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("tracking", "time_s", "time", "run.csv has no column time_s"),
        ("tracking", "0.2,away", "0.2,visitors", "line 6: team 'visitors' is not one of home"),
        ("tracking", "0.2,home,7", "0.2,home,", "line 5: player is empty"),
        ("tracking", "1,0.2,ball", "7,0.2,ball", "line 7: period 7 is not 1 to 4"),
        ("tracking", "-19,Ajax", "-19,PSV", "team_name 'Ajax' and 'PSV'"),
        ("events", "time_s", "minute", "notes.csv has no column time_s"),
        ("events", "Ajax,Free Kick", ",goal", "line 2: team is empty"),
        ("events", "1,0.1,Ajax,Free Kick\n", "", "notes.csv holds no event"),
    ],
)
def test_a_mistake_is_named(tmp_path, name, old, new, cause):
    text = {"tracking": TRACKING, "events": EVENTS}[name]
    with pytest.raises(InputError, match=cause):
        read(folder_of(tmp_path, **{name: text.replace(old, new)}))


@pytest.mark.parametrize(
    ("names", "paired"),
    [
        ("ajax_tracking psv_tracking psv_events", ["psv_tracking.csv"]),
        ("ajax_tracking psv_tracking events", []),
        ("match2_tracking match1_events", []),
    ],
)
def test_events_go_only_to_tracking_that_is_clearly_theirs(tmp_path, names, paired):
    for name in names.split():
        (tmp_path / f"{name}.csv").write_text(EVENTS if "events" in name else TRACKING, "utf-8")
    sources, problems = discover([tmp_path])
    assert [s.files["tracking"].name for s in sources if len(s.paths) == 2] == paired
    assert len(problems) == (not paired)
