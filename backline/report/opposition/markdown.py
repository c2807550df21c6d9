"""The report as Markdown, with a folder of pictures."""

import re
from pathlib import PurePath
from urllib.parse import quote

from markupsafe import Markup

from backline.report.opposition import figures
from backline.report.opposition.content import ClipLists, Report
from backline.report.pages import environment
from backline.report.pictures import reel_png

_SYNTAX = re.compile(r"[\\`*_\[\]|#~$]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def report_files(report: Report, name: str) -> dict[str, bytes]:
    """The document first, then its pictures, by their paths from the document's folder."""
    folder = f"{PurePath(name).stem}-pictures"
    markdown = environment().overlay(finalize=_as_text, cache_size=0)
    template = markdown.get_template("report/templates/report.md")
    text = template.render(report=report, lists=ClipLists(), folder=Markup(quote(folder)))
    pictures = {f"{folder}/{title}.png": content for title, content in _pictures(report).items()}
    return {name: text.encode(), **pictures}


def _pictures(report: Report) -> dict[str, bytes]:
    pictures = {}
    if report.phases:
        pictures["phases"] = figures.phases_png(report.phases)
    if report.blocks:
        pictures["blocks"] = figures.blocks_png(report.blocks)
    for number, pattern in enumerate(report.patterns, start=1):
        clips = [report.clip(episode) for episode in pattern.own.episodes]
        pictures[f"pattern-{number}"] = figures.pattern_png(clips)
    for number, lesson in enumerate(report.lessons, start=1):
        pictures[f"stopped-{number}"] = reel_png(lesson.reel, figures.DPI)
    return pictures


def _as_text(value: object) -> object:
    """Applied to every value that the template prints, so that no name becomes markup."""
    if isinstance(value, Markup):
        return value
    return _SYNTAX.sub(r"\\\g<0>", " ".join(str(value).split())).translate(_ENTITIES)
