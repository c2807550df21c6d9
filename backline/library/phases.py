"""Labelling every second with a phase."""

from pathlib import Path

from backline.football.errors import InputError
from backline.football.match import MatchInfo
from backline.football.phase import PhaseLabels
from backline.library.phase_studies import PhaseStudies
from backline.library.searching import Searching
from backline.storage.matches import no_such_match
from backline.storage.phases import load_phases
from backline.tactics.phases.seconds import label_by_rules
from backline.tactics.phases.thresholds import Thresholds


class Phases(PhaseStudies, Searching):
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

    def render_phases(self, match_id: str, labels: PhaseLabels, format: str) -> bytes:
        """What `phases` gave for this match, as `csv`, Sportscode `xml` or a `png` timeline."""
        from backline.report.phase_files import phases_csv, phases_xml

        if format == "csv":
            return phases_csv(labels, self.video_offsets(match_id))
        if format == "xml":
            return phases_xml(self.match_info(match_id), labels, self.video_offsets)
        if format != "png":
            raise InputError(f"{format!r} is no format for phases. Choose csv, xml or png.")
        from backline.report.timeline import timeline_png

        return timeline_png(self.match_info(match_id), labels)

    def match_info(self, match_id: str) -> MatchInfo:
        """A match's teams, date and pitch, without its tracking."""
        for match in self._stored_matches():
            if match.id == match_id:
                return match
        raise no_such_match(match_id)
