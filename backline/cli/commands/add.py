"""`add` and `remove`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from backline.cli.groups import main, open_library
from backline.cli.output import say, warn

if TYPE_CHECKING:
    from backline.library.adding import Added


@main.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
def add(paths: tuple[Path, ...]) -> None:
    """Add the matches in folders or files.

    Each match is added whole or not at all, and the same files again change nothing.

    \b
    backline add downloads/skillcorner
    """
    from backline.library.adding import AddError

    try:
        outcome = open_library().add(*paths)
    except AddError as error:
        outcome = error.outcome
    show_added(outcome)
    if outcome.problems:
        raise SystemExit(1)


def show_added(outcome: "Added") -> None:
    for match in outcome.added:
        reasons = Counter(lost["reason"] for lost in match.summary["dropped"])
        episodes = f"{match.summary['episodes']} episodes"
        dropped = "".join(f"; {count} dropped: {reason}" for reason, count in reasons.items())
        say(f"Added {match.id}, {match.home} v {match.away}: {episodes}{dropped}")
        for warning in match.summary["warnings"]:
            warn(f"Warning: match {match.id}: {warning}")
    for match in outcome.unchanged:
        say(f"Unchanged {match.id}, {match.home} v {match.away}")
    for problem in outcome.problems:
        warn(f"Error: {problem}")


@main.command()
@click.argument("matches", nargs=-1, required=True)
def remove(matches: tuple[str, ...]) -> None:
    """Delete matches from the library. Their source files are not touched."""
    open_library().remove(*matches)
    say(f"Removed {', '.join(matches)}")
