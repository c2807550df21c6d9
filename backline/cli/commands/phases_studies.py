"""`evaluate phases`, and the analyses: attribution, t-SNE and the sweep."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from backline.cli.commands.phases import labels_option, team_option
from backline.cli.filters import Command
from backline.cli.groups import evaluate, open_library
from backline.cli.output import json_option, say, show_json, show_table, warn
from backline.encoders.phases.design import GRAPHS, PAPER_LAYERS, RIVALS

Report = dict[str, Any]
_SCORES = ("seconds", "macro_f1", "weighted_f1", "accuracy", "balanced_accuracy", "cross_entropy")
_PER_CLASS = ("phase", "support", "precision", "recall", "f1", "cross_entropy", "ece")

_matches = click.option(
    "--match", "matches", metavar="MATCH", multiple=True, help="In place of the test matches."
)


def _figures(default: str | None = "phase-figures") -> Callable[[Command], Command]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option(
        "--figures", type=folder, default=default, show_default=True, help="A folder for PNG files."
    )


@evaluate.command("phases")
@_matches
@click.option(
    "--against",
    type=click.Choice([*RIVALS, "all"]),
    multiple=True,
    help="Also train and score this baseline. Repeatable.",
)
@labels_option
@team_option
@click.option("--epochs", type=float, help="For the paper and LSTM baselines.  [default: 110]")
@click.option("--seed", default=0, show_default=True)
@_figures(None)
@json_option
def evaluate_phases(figures: Path | None, as_json: bool, **options: Any) -> None:
    """F1, confusion and calibration, with all players and with 30% hidden.

    \b
    backline evaluate phases --figures figures
    backline evaluate phases --against xgboost --against paper --epochs 10
    """
    report = open_library().evaluate_phases(figures=figures, **options)
    for note in report["notes"]:
        warn(f"Note: {note}")
    _show(report, as_json, _show_scores)


@evaluate.command("phase-attribution")
@_matches
@click.option("--samples", type=click.IntRange(1), default=20, show_default=True, help="A phase.")
@click.option("--steps", type=click.IntRange(2, 1000), default=32, show_default=True)
@_figures()
@json_option
def phase_attribution(as_json: bool, **options: Any) -> None:
    """Integrated Gradients: graph against globals, and the node features."""
    _show(open_library().phase_attribution(**options), as_json, _show_attribution)


@evaluate.command("phase-tsne")
@_matches
@click.option("--samples", type=click.IntRange(2), default=300, show_default=True, help="A phase.")
@_figures()
@json_option
def phase_tsne(as_json: bool, **options: Any) -> None:
    """A t-SNE map of the graph embeddings."""
    _show(open_library().phase_tsne(**options), as_json, lambda r: say(f"{len(r['rows'])} points"))


@evaluate.command("phase-sweep")
@click.option("--graph", "graphs", type=click.Choice(GRAPHS), multiple=True, default=GRAPHS)
@click.option(
    "--layer", "layers", type=click.Choice(PAPER_LAYERS), multiple=True, default=PAPER_LAYERS
)
@click.option("--seeds", type=click.IntRange(1, 100), default=3, show_default=True)
@click.option("--epochs", default=1.0, show_default=True)
@click.option("--width", type=click.IntRange(1, 512), default=16, show_default=True)
@_figures()
@json_option
def phase_sweep(as_json: bool, **options: Any) -> None:
    """Every graph with every layer, compared by Holm-corrected Wilcoxon tests on the val matches.

    An interrupted sweep resumes. The paper's size is --seeds 4 --epochs 110 --width 64.
    """
    _show(open_library().phase_sweep(**options), as_json, _show_sweep)


def _show(report: Report, as_json: bool, as_tables: Callable[[Report], None]) -> None:
    (show_json if as_json else as_tables)(report)
    for path in report["figures"]:
        warn(f"Wrote {path}")


def _table(rows: Sequence[Report], columns: Sequence[str]) -> None:
    say()
    show_table(columns, ([row[name] for name in columns] for row in rows))


def _show_scores(report: Report) -> None:
    say(f"{report['weights']} against the {report['truth']} of {', '.join(report['matches'])}")
    _table(report["rows"], ("protocol", "model", *_SCORES))
    _table(report["rows"][0]["classes"], _PER_CLASS)


def _show_attribution(report: Report) -> None:
    say("Shares of the absolute attribution")
    for key in ("inputs", "node_features"):
        _table([row | row[key] for row in report["rows"]], ("phase", *report["rows"][0][key]))


def _show_sweep(report: Report) -> None:
    say(f"{len(report['rows'])} runs")
    for factor in ("graph", "layer"):
        _table(report[factor]["means"], (factor, *_SCORES[1:]))
        tests = [
            test | {"interval": "{:+.3f} to {:+.3f}".format(*test["interval"])}
            for test in report[factor]["tests"]
        ]
        _table(
            tests, ("better", "worse", "difference", "interval", "p_holm", "consistent", "pairs")
        )
