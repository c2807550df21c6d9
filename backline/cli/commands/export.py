"""`export`."""

from pathlib import Path

import click

from backline.cli.groups import main, open_library
from backline.cli.output import say


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def export(folder: Path) -> None:
    """Write episodes and pairs as Parquet, and the three views of each window as NPZ."""
    say(f"Wrote {open_library().export(folder)} episodes to {folder}")
