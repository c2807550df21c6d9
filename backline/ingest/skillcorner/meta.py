"""SkillCorner's match file."""

from dataclasses import dataclass
from pathlib import Path

from backline.football import pitch
from backline.football.errors import InputError
from backline.football.match import MatchInfo, Player, Side
from backline.ingest.files import read_json


@dataclass(frozen=True, slots=True)
class Meta:
    path: Path
    info: MatchInfo
    sides: dict[int, Side]  # by team id
    players: dict[int, Player]  # by player id


def read_meta(path: Path) -> Meta:
    data = read_json(path)
    try:
        sides = {data[f"{side}_team"]["id"]: side for side in Side}
        info = MatchInfo(
            id=str(data["id"]),
            vendor="skillcorner",
            home=data["home_team"]["name"],
            away=data["away_team"]["name"],
            length_m=float(data.get("pitch_length") or pitch.LENGTH_M),
            width_m=float(data.get("pitch_width") or pitch.WIDTH_M),
            date=data.get("date_time"),
        )
        players = {
            entry["id"]: Player(
                id=str(entry["id"]),
                side=sides[entry["team_id"]],
                name=entry.get("short_name") or entry.get("last_name") or "",
                shirt=entry.get("number"),
                goalkeeper=(entry.get("player_role") or {}).get("acronym") == "GK",
            )
            for entry in data["players"]
        }
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is not a SkillCorner match file ({error!r}). Download it again."
        ) from error
    return Meta(path, info, sides, players)
