"""`video`."""

import re
from pathlib import Path

import click

from backline.cli.groups import main, open_library
from backline.cli.output import json_option, show_json, show_table

_TIME = re.compile(r"(-?)(\d{1,5}(?::[0-5]\d){0,2})(\.\d+)?")


@main.command()
@click.argument("match", required=False)
@click.option(
    "--period",
    "periods",
    type=(click.IntRange(1, 4), str),
    metavar="N TIME",
    multiple=True,
    help="Period N kicks off at this time in the video: 312.5, 5:12 or 1:02:40. May repeat.",
)
@click.option(
    "--table",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Set many from a CSV file with the columns match, period and video_start_s.",
)
@click.option("--reset", is_flag=True, help="Forget what you set for MATCH, and use the vendor's.")
@json_option
def video(
    match: str | None,
    periods: tuple[tuple[int, str], ...],
    table: Path | None,
    reset: bool,
    as_json: bool,
) -> None:
    """Show or set where each period starts in a match's video, for Sportscode XML and CSV.

    \b
    backline video 1886347 --period 1 2:10 --period 2 1:04:31
    backline video --table kick-offs.csv
    """
    if (periods or reset) and not match:
        raise click.UsageError("Name the match.")
    if bool(periods) + bool(table) + reset > 1:
        raise click.UsageError("Give one of --period, --table and --reset.")
    library = open_library()
    if table:
        library.set_video_offsets(table)
    elif match and periods:
        library.set_video_offsets({match: {period: _seconds(time) for period, time in periods}})
    elif match and reset:
        library.reset_video_offsets(match)
    match_ids = [match] if match else [stored.id for stored in library.matches()]
    _show({match_id: library.video_offsets(match_id) for match_id in match_ids}, as_json)


def _seconds(time: str) -> float:
    found = _TIME.fullmatch(time.strip())
    if found is None:
        raise click.UsageError(f"{time!r} is no time in a video. Write 312.5, 5:12 or 1:02:40.")
    whole = sum(int(part) * 60**place for place, part in enumerate(found[2].split(":")[::-1]))
    return float(f"{found[1]}{whole}{found[3] or ''}")


def _show(offsets: dict[str, dict[int, float]], as_json: bool) -> None:
    if as_json:
        show_json(offsets)
        return
    periods = sorted({1, 2}.union(*offsets.values()))
    show_table(
        ["match", *(f"period {period}" for period in periods)],
        (
            [match_id, *(f"{known[p]:g} s" if p in known else "unknown" for p in periods)]
            for match_id, known in offsets.items()
        ),
    )
