"""Clips that an analyst keeps."""

from dataclasses import replace

from backline.football.episode import Episode
from backline.football.errors import InputError, NotFoundError
from backline.football.playlist import Mark, Playlist
from backline.library.searching import Searching
from backline.storage import playlists as stored

_MAX_NAME, _MAX_NOTE = 100, 2000


class Playlists(Searching):
    def playlists(self) -> list[Playlist]:
        with self._store.reading() as connection:
            return stored.list_playlists(connection)

    def playlist(self, name: str) -> Playlist:
        found = {playlist.name: playlist for playlist in self.playlists()}
        if name.strip() not in found:
            others = f"There are: {', '.join(found)}." if found else "See `backline playlist add`."
            raise NotFoundError(f"The library has no playlist {name!r}. {others}")
        return found[name.strip()]

    def star(self, playlist: str, *clips: str | Episode | Mark, note: str = "") -> Playlist:
        """Add episodes, their ids or any moments to a playlist, which its first clip creates."""
        name = playlist.strip()
        if not 0 < len(name) <= _MAX_NAME or not name.isprintable():
            raise InputError(f"Name the playlist in one line of 1 to {_MAX_NAME} characters.")
        marks = [self._mark(clip, note) for clip in clips]
        with self._store.writing() as connection:
            for mark in marks:
                stored.put_mark(connection, name, mark)
        return self.playlist(name)

    def unstar(self, playlist: str, *clips: str | Episode | Mark) -> None:
        """Take clips out of a playlist, which goes with its last clip."""
        found = self.playlist(playlist)
        with self._store.writing() as connection:
            for clip in clips:
                wanted = Mark.of(clip) if isinstance(clip, Episode) else clip
                marks = [mark for mark in found.marks if wanted in (mark, mark.id)]
                if not marks:
                    named = clip if isinstance(clip, str) else clip.id
                    raise NotFoundError(
                        f"{found.name!r} has no clip {named}. See `backline playlist show`."
                    )
                for mark in marks:
                    stored.delete_mark(connection, found.name, mark)

    def _mark(self, clip: str | Episode | Mark, note: str) -> Mark:
        episode = self.episode(clip) if isinstance(clip, str) else clip
        mark = Mark.of(episode) if isinstance(episode, Episode) else episode
        mark = replace(mark, note=note or mark.note)
        if len(mark.note) > _MAX_NOTE or "\0" in mark.note:
            raise InputError(f"A note is text of up to {_MAX_NOTE} characters. Shorten it.")
        if self.match(mark.match).frame_at(mark.period, mark.time_s) is None:
            raise InputError(f"{mark.id} is outside the tracking. Choose another time.")
        return mark
