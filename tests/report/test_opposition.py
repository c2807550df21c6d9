from dataclasses import replace
from urllib.parse import unquote

import pytest
from lxml import html
from markdown_it import MarkdownIt

from backline.football.episode import Detail
from backline.football.match import Side
from tests.hostile import SCRIPT, hostile  # noqa: F401
from tests.scenes import random_scenes


def test_the_report_counts_each_attack_on_the_team_once(library):
    report = library.report("reds")
    against = [scene for scene in random_scenes(1) if scene.side == "away"]
    against += [scene for scene in random_scenes(2) if scene.side == "home"]
    faced = report.faced.own
    assert len(faced.episodes) == len(against)
    assert len(faced.chances) == sum(scene.ending in ("shot", "goal") for scene in against)
    assert len(faced.goals) == sum(scene.ending == "goal" for scene in against) > 0
    grouped = [episode.id for pattern in report.patterns for episode in pattern.own.episodes]
    assert sorted(grouped) == sorted(episode.id for episode in faced.episodes)
    assert len(report.faced.library.episodes) == 3 * len(random_scenes(1))


def test_lessons_come_from_other_teams_that_stopped_the_attack(library):
    lessons = library.report("reds").lessons
    assert lessons
    for lesson in lessons:
        assert lesson.reel.query.episode.defending_team == "Reds"
        assert len(lesson.reel.clips) == 3
        for clip in lesson.reel.clips:
            assert clip.episode.defending_team != "Reds"
            assert clip.episode.detail not in (Detail.SHOT, Detail.GOAL)
            assert clip.episode.rationale


def test_phase_times_are_the_teams_own_in_the_chosen_matches(library):
    seconds = library.phases("2").seconds_in(Side.AWAY)
    del seconds["no_phase"]
    phases = library.report("reds", matches=["2"]).phases
    assert {time.phase: time.seconds for time in phases} == seconds
    assert sum(time.share for time in phases) == pytest.approx(1)
    assert sum(time.library_share for time in phases) == pytest.approx(1)


def test_other_names_for_phases_are_not_blamed_on_the_camera(library, tmp_path):
    report = library.report("reds", matches=["2"])
    own = replace(report, phases=(replace(report.phases[0], phase="press", share=1),), blocks=())
    assert "phase model has none" in library.save_report(own, tmp_path / "a.html").read_text()


def test_one_match_makes_a_report_that_says_how_thin_it_is(run, tmp_path):
    told = run("report", "--team", "atletico", "--html", tmp_path / "a.html").stderr
    assert "thin: it rests on 1 match and" in told
    assert "thin: it rests on 1 match and" in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize(
    ("options", "problem"),
    [(["--team", "Yelows"], "one of: Yellows"), (["--team", "Reds", "--match", "3"], "from: 1, 2")],
)
def test_a_wrong_team_or_match_gets_the_nearest(run, tmp_path, options, problem):
    assert problem in run("report", *options, "--html", tmp_path / "a.html", status=1).stderr
    assert not (tmp_path / "a.html").exists()


def test_markdown_links_lead_somewhere_and_names_stay_text(hostile, tmp_path):  # noqa: F811

    path = hostile.save_report(hostile.report("zurich"), tmp_path / "match day (1).md")
    page = html.fromstring(MarkdownIt("commonmark").enable("table").render(path.read_text()))
    pictures, links = page.xpath("//img/@src"), page.xpath("//a/@href")
    assert pictures and all((tmp_path / unquote(src)).is_file() for src in pictures)
    assert links and {link[1:] for link in links} == set(page.xpath("//a/@id"))
    assert SCRIPT in page.xpath("//td/text()")


def test_the_real_report_accounts_for_every_goal(aleague):
    report = aleague.report("auckland", use_model=False)
    assert len(report.faced.own.goals) == 0 + 1 + 4
    assert not report.warnings
    high, mid, low = (block.size.line_m for block in report.blocks)
    assert high > mid > low
