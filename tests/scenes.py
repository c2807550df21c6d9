"""Scripted matches: a row of attacks, each with a chosen ending, and their SkillCorner files."""

import csv
import json
from dataclasses import dataclass

import numpy as np

from backline.football.match import BALL, HZ, NODES, Side

SCENE_S = 40
PEAK_S = 15  # the ball is nearest the goal this long after a scene starts
ENDINGS = ("turnover", "shot", "turnover", "goal", "turnover", "foul", "corner", "turnover")

# Both teams as they stand when the ball is on the centre spot; the attack plays towards +x.
_ROWS = [(-42, [0]), (-22, [-22, -8, 8, 22]), (-8, [-18, -6, 6, 18]), (4, [-8, 8])]
_ATTACK = np.array([(x, y) for x, lanes in _ROWS for y in lanes], dtype=float)
_DEFENCE = _ATTACK * [-0.7, 0.8] + [[18, 0], *[[4, 0]] * 10]


@dataclass(frozen=True)
class Scene:
    """`side` carries the ball from the centre spot to `target`, and then `ending` happens."""

    side: Side = Side.HOME
    target: tuple[float, float] = (38.0, 10.0)
    ending: str = "turnover"  # or shot, goal, foul, corner

    def frames(self):
        """Positions [frames, 23, 2] with home attacking +x, NaN when unseen; and possession."""
        time_s = np.arange(SCENE_S * HZ) / HZ
        after = {"goal": (54, 0), "shot": (54, 8), "corner": (53, 20)}.get(self.ending, (15, 0))
        waypoints = np.array([(0, 0), self.target, after])
        arrival_s = PEAK_S + (8 if self.ending == "turnover" else 1)
        ball = np.stack([np.interp(time_s, [0, PEAK_S, arrival_s], v) for v in waypoints.T], -1)
        shift = np.stack([np.interp(time_s, [0, PEAK_S], [0, v]) for v in self.target], -1)
        keeps_goal = np.array([0.1, *[1] * 10])[:, None]
        attack = _ATTACK + shift[:, None] * [0.9, 0.3] * keeps_goal
        attack[:, -1] = shift - [0.5, 0]  # the ball's carrier
        defence = _DEFENCE + shift[:, None] * [0.7, 0.4] * keeps_goal
        teams = [attack, defence] if self.side is Side.HOME else [defence, attack]
        xy_m = np.concatenate([*teams, ball[:, None]], axis=1) * self.side.direction
        xy_m[time_s > 25] = np.nan
        possession = np.where(time_s <= PEAK_S, self.side.code, -1)
        if self.ending == "turnover":
            possession[(time_s > PEAK_S) & (time_s <= 25)] = self.side.other.code
        return xy_m, possession

    def rows(self):
        """(start, end, side, end_type, interruption after) of SkillCorner's possession rows."""
        end_type, after = {
            "turnover": ("possession_loss", None),
            "shot": ("shot", "goal_kick_against"),
            "goal": ("shot", "goal_for"),
            "foul": ("foul_suffered", "free_kick_for"),
            "corner": ("pass", "corner_for"),
        }[self.ending]
        rows = [(0, 5, self.side, "pass", None), (6, PEAK_S, self.side, end_type, after)]
        if self.ending == "turnover":
            rows.append((PEAK_S + 1, 25, self.side.other, "pass", "throw_in_against"))
        return rows


def random_scenes(seed, count=16):
    rng = np.random.default_rng(seed)
    scenes, side = [], Side.HOME
    for number in range(count):
        target = (float(rng.uniform(25, 45)), float(rng.uniform(-25, 25)))
        scenes.append(Scene(side, target, ENDINGS[number % len(ENDINGS)]))
        if scenes[-1].ending in ("shot", "goal"):  # whoever restarts attacks next
            side = side.other
    return scenes


def write_skillcorner(folder, match_id, scenes, home="Reds", away="Blues", events=True):
    """Half of the scenes in each period, the teams changing ends. Returns the match's folder."""
    folder = folder / str(match_id)
    folder.mkdir(parents=True, exist_ok=True)
    players = [
        {
            "id": 100 + slot,
            "trackable_object": 200 + slot,
            "team_id": 1 + slot // 11,
            "number": 1 + slot % 11,
            "first_name": "Player",
            "last_name": str(slot),
            "start_time": "00:00:00",
            "player_role": {"id": slot % 11 and 8, "acronym": "CM" if slot % 11 else "GK"},
        }
        for slot in range(BALL)
    ]
    meta = {
        "id": match_id,
        "home_team": {"id": 1, "name": home},
        "away_team": {"id": 2, "name": away},
        "pitch_length": 105,
        "pitch_width": 68,
        "players": players,
    }
    (folder / f"{match_id}_match.json").write_text(json.dumps(meta))
    lines, rows = [], []
    half = (len(scenes) + 1) // 2
    for period, played in ((1, scenes[:half]), (2, scenes[half:])):
        for number, scene in enumerate(played):
            rows += _event_rows(scene, match_id, period, len(lines))
            xy_m, possession = scene.frames()
            xy_m = xy_m.round(2) * (1 if period == 1 else -1)
            for frame in range(len(xy_m)):
                clock_s = 2700 * (period - 1) + number * SCENE_S + frame / HZ
                lines.append(_line(len(lines), period, clock_s, xy_m[frame], possession[frame]))
    (folder / f"{match_id}_tracking_extrapolated.jsonl").write_text("\n".join(lines) + "\n")
    if events:
        with (folder / f"{match_id}_dynamic_events.csv").open("w", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    return folder


def _event_rows(scene, match_id, period, first_frame):
    return [
        {
            "match_id": match_id,
            "period": period,
            "frame_start": first_frame + start_s * HZ,
            "frame_end": first_frame + end_s * HZ,
            "team_id": 1 + side.code,
            "event_type": "player_possession",
            "end_type": end_type,
            "pass_outcome": None,
            "game_interruption_before": None,
            "game_interruption_after": after,
        }
        for start_s, end_s, side, end_type, after in scene.rows()
    ]


def _line(frame, period, clock_s, xy_m, possession):
    assert len(xy_m) == NODES
    seen = not np.isnan(xy_m[BALL, 0])
    *players, ball = xy_m.tolist()
    return json.dumps(
        {
            "frame": frame,
            "timestamp": f"{clock_s // 3600:02.0f}:{clock_s // 60 % 60:02.0f}:{clock_s % 60:05.2f}",
            "period": period,
            "ball_data": dict(zip("xyz", [*ball, 0.1] if seen else [None] * 3, strict=True)),
            "possession": {"group": ["home team", "away team", None][possession]},
            "player_data": [
                {"x": x, "y": y, "player_id": 100 + slot}
                for slot, (x, y) in enumerate(players if seen else [])
            ],
        }
    )
