"""Handing the data set to researchers."""

from pathlib import Path

from backline.football.errors import InputError, LibraryError
from backline.football.window import EPISODE_TIMES_S
from backline.library.splitting import Splitting
from backline.tactics.episodes import windows_of


class Exporting(Splitting):
    def export(self, folder: str | Path) -> int:
        """Write episodes, pairs and the three views into a new folder. Returns how many episodes.

        Pairs need a split; without one their table is empty.
        """
        from backline.report.dataset import write_tables, write_views

        folder, matches = Path(folder), self.matches()
        if not matches:
            raise self._empty()
        if not any(match.summary["episodes"] for match in matches):
            raise LibraryError("The library has no episodes to export. See `backline check`.")
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Name a new folder.")
        pairs = self.pairs() if any(match.split for match in matches) else []
        everything = []
        for done, stored in enumerate(matches, start=1):
            episodes, _ = self._episodes_of([stored])
            windows = windows_of(self.match(stored.id), episodes, EPISODE_TIMES_S)
            write_views(folder, stored.id, episodes, windows)
            everything += episodes
            self._progress("Exporting", done, len(matches))
        write_tables(folder, everything, {match.id: match.split for match in matches}, pairs)
        return len(everything)
