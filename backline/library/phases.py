"""Labelling every second with a phase."""

from pathlib import Path

from backline.football.phase import PhaseLabels
from backline.library.searching import Searching
from backline.tactics.phases.seconds import label_by_rules
from backline.tactics.phases.thresholds import Thresholds


class Phases(Searching):
    def phases(
        self, match_id: str, method: str = "model", rules: str | Path | None = None
    ) -> PhaseLabels:
        """Both teams' phase in every second of a match."""
        limits = Thresholds.read(Path(rules)) if rules else Thresholds()
        return label_by_rules(self.match(match_id), limits)
