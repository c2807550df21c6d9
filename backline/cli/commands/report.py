"""`report`."""

from pathlib import Path

import click

from backline.cli.export_options import OUTPUT_FILE
from backline.cli.groups import main, open_library
from backline.cli.output import warn


@main.command()
@click.option("--team", metavar="NAME", required=True, help="Any case; a unique part will do.")
@click.option("--html", type=OUTPUT_FILE, help="One file that works offline and prints to PDF.")
@click.option("--markdown", type=OUTPUT_FILE, help="Markdown, with a folder of pictures beside it.")
@click.option("--match", "matches", metavar="MATCH", multiple=True, help="Only this; may repeat.")
@click.option("--no-model", is_flag=True, help="Write the rationales without a language model.")
def report(
    team: str, html: Path | None, markdown: Path | None, matches: tuple[str, ...], no_model: bool
) -> None:
    """Write an opposition report: how a team defends, what hurts it, and who stopped the same.

    \b
    backline report --team auckland --html auckland.html
    """
    if not html and not markdown:
        raise click.UsageError("Name the file to write with --html or --markdown.")
    library = open_library()
    found = library.report(team, matches=matches, use_model=not no_model)
    remarks = [note for lesson in found.lessons for note in lesson.reel.notes]
    for note in dict.fromkeys([*found.warnings, *remarks]):
        warn(f"Note: {note}")
    for format, path in (("html", html), ("md", markdown)):
        if path:
            warn(f"Wrote {library.save_report(found, path, format)}")
