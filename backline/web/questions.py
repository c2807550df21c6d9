"""What the page asks for, as the `Library` calls that answer it."""

from dataclasses import fields
from typing import Any

from pydantic import BaseModel, Field, Json

from backline.football.answer import Answer
from backline.football.episode import Anchor
from backline.football.errors import InputError
from backline.football.match import Side
from backline.football.playlist import Mark, Playlist
from backline.library import Library
from backline.retrieval.filters import Filters

_MAX_CLIPS = 50
_DAY_S = 86_400


class Question(BaseModel):
    episode: str | None = None
    at_match: str | None = None
    at_period: int = Field(1, ge=1, le=4)
    at_s: float = Field(0, ge=0, le=_DAY_S)
    at_side: Side | None = None
    text: str | None = None
    sketch: Json[Any] | None = None
    playlist: str | None = None

    k: int = Field(6, ge=1, le=_MAX_CLIPS)
    same_match: bool = False
    outcome: str | None = None
    attacking_team: str | None = None
    defending_team: str | None = None
    anchor: str | None = None
    period: int | None = Field(None, ge=1, le=4)
    score: str | None = None
    zone: str | None = None
    phase: str | None = None

    def ask(self, library: Library) -> Answer | Playlist:
        filters = self.model_dump(include={field.name for field in fields(Filters)})
        if self.playlist:
            return library.playlist(self.playlist)
        if self.text:
            return library.find_text(self.text, self.k, **filters)
        if isinstance(self.sketch, dict):  # `find_sketch` would take a string for a file's path
            return library.find_sketch(self.sketch, self.k, **filters)
        filters["same_match"] = self.same_match
        if self.episode:
            return library.find(self.episode, self.k, **filters)
        if self.at_match:
            at = (self.at_period, self.at_s)
            return library.find_at(self.at_match, at, self.k, side=self.at_side, **filters)
        raise InputError("Pick a moment, describe an attack or draw one.")


class Starring(BaseModel):
    playlist: str
    match: str
    period: int = Field(ge=1, le=4)
    time_s: float = Field(ge=0, le=_DAY_S)
    attacking_side: Side
    anchor: Anchor

    @property
    def mark(self) -> Mark:
        return Mark(self.match, self.period, self.time_s, self.attacking_side, self.anchor)
