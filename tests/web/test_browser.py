"""The three pages in a real Chromium."""

import io
import json
import re
import zipfile
from dataclasses import replace
from urllib.parse import parse_qs, urlparse

import numpy as np
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect
from scipy.spatial.distance import pdist

from backline.football.answer import Answer
from backline.football.match import BALL
from backline.football.phase import PHASE_NAMES
from backline.report.colours import ATTACK, DEFENCE, phase_colour
from tests.hostile import FORMULA, SCRIPT

expect.set_options(timeout=20_000)


def expect_results(page, results):
    expect(page.locator("#results .card")).to_have_count(len(results))
    for card, result in zip(page.locator("#results .card").all(), results, strict=True):
        expect(card).to_have_attribute("data-episode", result.id)


def place(marker):
    """In metres, with y to the attack's left."""
    x, y = re.findall(r"[^( ]+(?=[ )])", marker.get_attribute("transform"))
    return pytest.approx([float(x), -float(y)], abs=0.06)


def drag(page, selector, *shares):
    box = page.locator(selector).bounding_box()
    for number, (x, y) in enumerate(shares):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        if not number:
            page.mouse.down()
    page.mouse.up()


def test_scrub_find_overlay_filter_star_export_and_come_back(page, url, hostile):
    page.goto(url)
    page.select_option("#match", "4")
    expect(page.locator("#teams p")).to_have_text([SCRIPT, FORMULA])
    expect(page.locator("#tape rect")).to_have_count(len(hostile.phases("4").spells()))
    drag(page, "#tape", (0.2, 0.5), (0.5 + 12.5 / 640, 0.5))
    expect(page.locator("#match-clock output")).to_have_text("45:12")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#match-clock output")).to_have_text("45:13")
    time_s = float(parse_qs(urlparse(page.url).query)["t"][0])

    page.get_by_role("button", name="Find defences like this", exact=True).click()
    answer = hostile.explain(hostile.find_at("4", (2, time_s), 6))
    expect_results(page, answer)
    expect(page.locator("#results .text")).to_have_text([result.rationale for result in answer])

    page.select_option("[name=defending_team]", "Yellows")
    filtered = hostile.find_at("4", (2, time_s), 6, defending_team="Yellows")
    expect_results(page, filtered)
    page.go_back()
    expect_results(page, answer)

    second = page.locator("#results .card").nth(1)
    second.get_by_text("Overlay").click()
    second.get_by_label("Star").click()
    expect(page.locator("#show-list")).to_have_text("★ 1")
    page.reload()
    expect(page.locator("#match-clock output")).to_have_text("45:13")
    expect(second.get_by_label("Star")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#pane-query .ghost .defender")).to_have_count(11)
    laid_over = page.locator("#pane-query .defence .defender").nth(4)
    assert place(laid_over) == place(second.locator("svg .defender").nth(4)).expected

    with page.expect_download() as download:
        page.get_by_text("Sportscode").click()
    assert "clips.4.xml" in zipfile.ZipFile(download.value.path()).namelist()
    page.click("#show-list")
    expect_results(page, [answer[1]])
    with page.expect_download() as download:
        page.get_by_text("CSV").click()
    assert download.value.suggested_filename == "Starred.csv"
    assert answer[1].id in download.value.path().read_text()


def test_the_match_pitch_shows_the_moment_that_was_typed(page, url, hostile):
    page.goto(f"{url}?match=2")
    expect(page.locator("#match-pitch .ball")).to_be_visible()
    with page.expect_response(re.compile("stretch")):
        page.fill("#go", "45:52")
        page.keyboard.press("Enter")
    match = hostile.match("2")
    x_m, y_m = match.xy_m[match.frame_at(2, 52), BALL].round(2).tolist()
    moved = re.compile(rf"\({int(x_m)}\b")
    expect(page.locator("#match-pitch .ball")).to_have_attribute("transform", moved)
    assert place(page.locator("#match-pitch .ball")) == [x_m, y_m]


def test_a_sketch_and_a_phrase_are_queries_too(page, url, hostile, monkeypatch):
    page.goto(url)
    page.click("#tab-sketch")
    drag(page, "#sketch-pitch svg", (0.55, 0.4), (0.85, 0.2))
    drag(page, "#sketch-pitch svg", (0.6, 0.6), (0.85, 0.5))
    page.click("#find-sketch")
    sketch = json.loads(parse_qs(urlparse(page.url).query)["sketch"][0])
    assert len(sketch["attackers"]) == 1
    assert min(sketch["ball"][-1]) > 15  # high up the pitch on the left
    answer = hostile.find_sketch(sketch, 6)
    expect_results(page, answer)

    def find_text(text, k, **filters):  # the real one would download a model
        found = tuple(replace(result, distance_m=None) for result in answer.results[::-1])
        return Answer(None, found, text=text)

    monkeypatch.setattr(hostile, "find_text", find_text)
    page.fill("#text", "a <b>cross</b>")
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_contain_text("a <b>cross</b>")
    expect_results(page, answer.results[::-1])
    page.get_by_text("Enlarge").nth(2).click()
    expect(page.locator("#pane-query .card")).to_have_attribute("data-episode", answer[3].id)


def test_a_refused_search_says_why_and_shows_no_stale_results(page, url):
    page.goto(f"{url}?match=1&half=1&t=35&at_match=1&at_s=12")
    expect(page.locator("#results .card")).to_have_count(6)
    page.click("#find")
    expect(page.get_by_role("alert")).to_contain_text("Choose a moment of live play")
    expect(page.locator("#results .card")).to_have_count(0)
    assert "400" in page.problems.pop()


def test_the_saved_page_plays_every_clip_in_step_offline(page, hostile, tmp_path):
    answer = hostile.find(hostile.episodes(match="1")[0].id, 4, match="4", outcome="any")
    answer = replace(answer, results=tuple(replace(r, rationale=SCRIPT) for r in answer))
    page.context.set_offline(True)
    page.goto(hostile.save_html(answer, tmp_path / "find.html").as_uri())
    expect(page.locator("#results .text")).to_have_text([SCRIPT] * 4)
    assert page.locator("img").count() == 0
    assert page.get_by_text("Mirrored", exact=True).count() == sum(r.mirrored for r in answer)
    balls, episodes = page.locator("svg .ball").all(), [answer.query, *answer]
    for ball, episode in zip(balls, episodes, strict=True):
        assert place(ball) == [episode.facts["ball_x_m"], episode.facts["ball_y_m"]]
    page.keyboard.press("Shift+ArrowLeft")
    for ball, episode in zip(balls, episodes, strict=True):
        assert place(ball) == [episode.facts["ball_start_x_m"], episode.facts["ball_start_y_m"]]
    page.get_by_text("Overlay").first.click()
    page.keyboard.press("Space")
    expect(page.locator("output")).not_to_have_text(re.compile("5.0"))
    page.keyboard.press("Space")
    expect(page.get_by_label("Play")).to_be_visible()
    expect(page.get_by_text("Overlay").first).to_have_attribute("aria-pressed", "true")


def test_the_reports_numbers_open_their_clips_and_it_prints(page, hostile, tmp_path):
    report = hostile.report("script")
    page.context.set_offline(True)
    page.goto(hostile.save_report(report, tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_have_text(f"How {SCRIPT} defend")
    expect(page.locator(".units i")).to_have_count(len(report.faced.own.episodes))
    page.locator(".tiles a").nth(1).click()
    chances = report.faced.own.chances
    expect(page.locator("#viewer li")).to_have_count(len(chances))
    page.locator("#viewer li").last.click()
    expect(page.locator("#viewer .card")).to_have_attribute("data-episode", chances[-1].id)
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()
    sheets = len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True)))
    assert 1 + len(report.lessons) < sheets <= 3 + len(report.lessons)


@pytest.mark.parametrize("width", [768, 1280])
def test_nothing_spills_off_a_tablet_or_a_laptop(page, url, hostile, tmp_path, width):
    page.set_viewport_size({"width": width, "height": 800})
    report = hostile.save_report(hostile.report("script"), tmp_path / "report.html")
    for address in (f"{url}?match=4&at_match=4&at_s=12&tab=query", report.as_uri()):
        page.goto(address)
        expect(page.locator(".cards .card").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("sight", ["protanopia", "deuteranopia", "tritanopia"])
def test_colours_stay_apart_for_colour_blind_readers(page, sight):
    page.context.new_cdp_session(page).send(
        "Emulation.setEmulatedVisionDeficiency", {"type": sight}
    )
    for colours in ([ATTACK, DEFENCE], [phase_colour(name) for name in PHASE_NAMES[1:]]):
        stripes = (f'<div style="height: 9px; background: {colour}"></div>' for colour in colours)
        page.set_content(f"<main>{''.join(stripes)}</main>")
        seen = Image.open(io.BytesIO(page.locator("main").screenshot())).convert("RGB")
        assert seen.getpixel((4, 4)) != ImageColor.getrgb(colours[0])
        lab = np.array([seen.convert("LAB").getpixel((4, 4 + 9 * n)) for n in range(len(colours))])
        assert pdist(lab * [100 / 255, 1, 1]).min() > 20  # CIE76; 2 is just noticeable
