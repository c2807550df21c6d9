"""The report as one HTML file."""

from backline.football.playlist import Mark
from backline.report.clips import view_from_m
from backline.report.opposition.content import ClipLists, Report
from backline.report.pages import page


def report_page(report: Report) -> str:
    numbers = {mark: number for number, mark in enumerate(report.clips)}
    lists = ClipLists()

    def data() -> dict[str, object]:
        """Called at the foot of the page, when every link has named its list."""
        return {
            "clips": [clip.to_json() for clip in report.clips.values()],
            "lists": [
                {"title": title, "clips": [numbers[Mark.of(episode)] for episode in episodes]}
                for title, episodes in zip(lists.titles, lists.episodes, strict=True)
            ],
            "views_from_m": [view_from_m([clip.track]) for clip in report.clips.values()],
            "blocks": [
                {
                    "roles_m": block.roles_m.round(1).tolist(),
                    "line_m": block.size.line_m,
                    "library_line_m": block.library.line_m,
                }
                for block in report.blocks
            ],
            "lessons": [lesson.reel.to_json() for lesson in report.lessons],
        }

    return page(
        "report/templates/report.html",
        ["report/static/report.js"],
        ["report/static/report.css"],
        title=f"How {report.team} defend",
        report=report,
        lists=lists,
        data=data,
    )
