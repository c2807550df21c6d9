"""Labelling every second with a phase."""

from pathlib import Path

from backline.football.errors import InputError
from backline.football.phase import PhaseLabels
from backline.library.searching import Searching
from backline.storage.phases import load_phases
from backline.tactics.phases.seconds import label_by_rules
from backline.tactics.phases.thresholds import Thresholds


class Phases(Searching):
    def phases(
        self, match_id: str, method: str = "model", rules: str | Path | None = None
    ) -> PhaseLabels:
        """Both teams' phase in every second of a match, by the `model` or by the `rules`.

        `rules` names a TOML file of thresholds to use in place of the defaults.
        """
        if method not in ("model", "rules"):
            raise InputError(f"{method!r} is no method. Choose model or rules.")
        if method == "rules":
            limits = Thresholds.read(Path(rules)) if rules else Thresholds()
            return label_by_rules(self.match(match_id), limits)
        if rules:
            raise InputError("Thresholds do not change a trained model. Add `--method rules`.")
        self._refresh()
        with self._store.reading() as connection:
            return load_phases(connection, match_id)
