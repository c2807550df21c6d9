"""`find`."""

from pathlib import Path
from typing import Any

import click

from backline.cli.answers import show_answer
from backline.cli.filters import filter_options
from backline.cli.groups import main, open_library
from backline.cli.output import json_option

_FILE = click.Path(dir_okay=False, path_type=Path)


@main.command()
@click.argument("episode", required=False)
@click.option("--match", "match_id", metavar="MATCH", help="With --at: ask about any moment.")
@click.option("--at", metavar="TIME", help="Match time: 63:20, or 45+2:10 in added time.")
@click.option("--side", type=click.Choice(["home", "away"]), help="With --at: who attacks.")
@click.option("--sketch", type=_FILE, help="Ask with a drawn attack (JSON).")
@click.option("-k", default=5, show_default=True, help="How many results.")
@click.option("--same-match", is_flag=True, help="Also search the query's own match.")
@filter_options
@json_option
def find(
    episode: str | None,
    match_id: str | None,
    at: str | None,
    side: str | None,
    sketch: Path | None,
    k: int,
    same_match: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """Find defences that met an attack like this one."""
    library = open_library()
    if episode:
        answer = library.find(episode, k, same_match=same_match, **filters)
    elif match_id and at:
        answer = library.find_at(match_id, at, k, side=side, same_match=same_match, **filters)
    elif sketch:
        answer = library.find_sketch(sketch, k, **filters)
    else:
        raise click.UsageError("Name an episode.")
    show_answer(answer, as_json)
