"""Writers of each vendor's layout. Each takes an `Export` and a folder, and returns the folder."""

import bz2
import json
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from backline.football.match import Side

KICK_OFF = datetime(2024, 11, 30, 19, tzinfo=UTC)
SECTIONS = ["firstHalf", "secondHalf", "firstHalfExtra", "secondHalfExtra", "penalty"]
CDF_PERIODS = ["first_half", "second_half", "first_half_extratime", "second_half_extratime"]
VIDEO_STARTS_S = [141.0, 4200.5, 7600.0, 8800.0]


def _clock(period, time_s):
    moment = KICK_OFF + timedelta(hours=1.2 * (period - 1), seconds=float(time_s))
    return moment.isoformat(timespec="milliseconds")


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bz2.compress(text.encode(), 1) if path.suffix == ".bz2" else text.encode())


def _lists(export, half, template):
    """For each side, per frame, a JSON list of the players seen."""
    lists = {side: [[] for _ in half.time_s] for side in Side}
    for player, frames, xy_m in _tracks(export, half):
        own, form = lists[player.side], template(player)
        for frame, xy in zip(frames, xy_m, strict=True):
            own[frame].append(form % tuple(xy))
    return [[f"[{','.join(seen)}]" for seen in lists[side]] for side in Side]


def _tracks(export, half):
    for index, player in enumerate(export.players):
        frames = np.flatnonzero(~np.isnan(half.xy_m[:, index, 0]))
        yield player, frames.tolist(), half.xy_m[frames, index].tolist()


def _balls(half):
    return [
        {a: None if np.isnan(b[0]) else v for a, v in zip("xyz", b, strict=True)}
        for b in half.ball_m.tolist()
    ]


def sportec(export, folder, match_id="DFL-MAT-TEST01"):
    info = export.match.info
    teams = "".join(
        f'<Team TeamId="{side}" TeamName="{info.team(side)}" Role="{role}"><Players>'
        + "".join(
            f'<Player PersonId="{p.id}" ShirtNumber="{p.shirt}" '
            f'PlayingPosition="{"TW" if p.goalkeeper else "ZM"}"/>'
            for p in export.players
            if p.side is side
        )
        + "</Players></Team>"
        for side, role in zip(Side, ("home", "guest"), strict=True)
    )
    parts = {
        "02_01_matchinformation": f'<MatchInformation><General MatchId="{match_id}"/><Environment '
        f'PitchX="{info.length_m}" PitchY="{info.width_m}"/>'
        f"<Teams>{teams}</Teams></MatchInformation>",
        "04_03_positions_raw_observed": "\n".join(
            ["<Positions>", *_frame_sets(export, match_id), "</Positions>"]
        ),
        "03_02_events_raw": "\n".join(_sportec_event(row, info, match_id) for row in export.rows),
    }
    for name, part in parts.items():
        text = f'<?xml version="1.0"?>\n<PutDataRequest>\n{part}\n</PutDataRequest>\n'
        _write(folder / f"DFL_{name}_DFL-COM-000001_{match_id}.xml", text)
    return folder


def _frame_sets(export, match_id):
    for half in export.halves:
        first = [10_000, 100_000, 200_000, 250_000, 300_000][half.number - 1]
        starts = [
            f'<Frame N="{first + n}" T="{_clock(half.number, t)}"'
            for n, t in enumerate(half.time_s)
        ]
        opening = f'<FrameSet GameSection="{SECTIONS[half.number - 1]}" MatchId="{match_id}"'
        for player, frames, xy_m in _tracks(export, half):
            yield f'{opening} TeamId="{player.side}" PersonId="{player.id}">'
            yield from (
                f'{starts[f]} X="{x}" Y="{y}"/>' for f, (x, y) in zip(frames, xy_m, strict=True)
            )
            yield "</FrameSet>"
        yield f'{opening} TeamId="BALL" PersonId="ball">'
        balls = np.where(np.isnan(half.ball_m[:, :1]), 0, half.ball_m).tolist()
        for start, (x, y, z), owner, alive in zip(
            starts, balls, half.possession, half.in_play, strict=True
        ):
            flags = f'BallPossession="{max(owner, 0) + 1}" BallStatus="{int(alive)}"'
            yield f'{start} X="{x}" Y="{y}" Z="{z}" {flags}/>'
        yield "</FrameSet>"


def _sportec_event(row, info, match_id):
    team = f'Team="{row.side}"'
    inside = {
        "pass": f"<Play {team}><Pass/></Play>",
        "goal": f"<ShotAtGoal {team}><SuccessfulShot/></ShotAtGoal>",
        "shot": f"<ShotAtGoal {team}><ShotWide/></ShotAtGoal>",
        "foul": f'<Foul TeamFouler="{row.side}" TeamFouled="{row.side.other}"/>',
        "clearance": f'<OtherBallAction {team} DefensiveClearance="true"/>',
        "corner": f"<CornerKick {team}/>",
    }.get(row.kind, f"<{row.kind.title().replace('_', '')} {team}/>")
    place = ""
    if row.xy_m:
        x_m, y_m = row.xy_m[0] + info.length_m / 2, row.xy_m[1] + info.width_m / 2
        place = f'X-Position="{x_m:.2f}" Y-Position="{y_m:.2f}"'
    when = _clock(row.period, row.time_s)
    return f'<Event MatchId="{match_id}" EventTime="{when}" {place}>{inside}</Event>'


def pff(export, folder, match_id=3812, suffix=".jsonl"):
    info = export.match.info
    meta = {f"{side}Team": {"id": str(side.code), "name": info.team(side)} for side in Side}
    meta |= {"id": str(match_id), "homeTeamStartLeft": True}
    meta |= {"stadium": {"pitches": [{"length": info.length_m, "width": info.width_m}]}}
    roster = [
        {
            "player": {"id": p.id, "nickname": p.name},
            "positionGroupType": "GK" if p.goalkeeper else "CM",
            "shirtNumber": str(p.shirt),
            "started": True,
            "team": {"id": str(p.side.code)},
        }
        for p in export.players
    ]
    events = [row for n, r in enumerate(export.rows) for row in _pff_rows(export, r, n, match_id)]
    for name, content in (("Metadata", [meta]), ("Rosters", roster), ("Event Data", events)):
        _write(folder / name / f"{match_id}.json", json.dumps(content))
    _write(folder / "Tracking Data" / f"{match_id}{suffix}", "".join(_pff_lines(export, match_id)))
    return folder


def _pff_lines(export, match_id):
    for half in export.halves:
        homes, aways = _lists(export, half, lambda p: f'{{"jerseyNum":"{p.shirt}","x":%s,"y":%s}}')
        changes = np.diff(half.possession, prepend=9) != 0
        for n, (time_s, ball) in enumerate(zip(half.time_s.tolist(), _balls(half), strict=True)):
            owner = int(half.possession[n])
            event = {"game_event_type": "OUT" if owner < 0 else "OTB"}
            event["home_ball"] = None if owner < 0 else owner == 0
            frame = {"gameRefId": float(match_id), "frameNum": n, "period": half.number}
            frame |= {"periodElapsedTime": time_s, "ballsSmoothed": ball}
            frame["videoTimeMs"] = (VIDEO_STARTS_S[half.number - 1] + time_s) * 1000
            frame["game_event"] = event if changes[n] else None
            players = f'"homePlayersSmoothed":{homes[n]},"awayPlayersSmoothed":{aways[n]}'
            yield f"{json.dumps(frame)[:-1]},{players}}}\n"


def _pff_rows(export, row, number, match_id):
    set_pieces = {"corner": "C", "free_kick": "F", "penalty": "P", "throw_in": "T"}
    set_pieces |= {"goal_kick": "G", "kick_off": "K"}
    game = {"gameEventType": "OTB", "period": row.period, "homeTeam": row.side is Side.HOME}
    time_s = VIDEO_STARTS_S[row.period - 1] + row.time_s
    base = {"gameId": match_id, "gameEventId": number, "eventTime": time_s}
    played = {"goal": "SH", "shot": "SH", "clearance": "CL"}.get(row.kind, "PA")
    culprit = next(player.id for player in export.players if player.side is row.side)
    foul = {"foulType": "I", "finalCulpritPlayerId": culprit}
    yield base | {
        "gameEvents": game | {"setpieceType": set_pieces.get(row.kind, "O")},
        "possessionEvents": {"possessionEventType": played, "nonEvent": False},
        "fouls": {"foul": foul, "offside": foul | {"finalOffenseType": "O"}}.get(row.kind, {}),
        "ball": [dict(zip("xy", row.xy_m, strict=True))] if row.xy_m else [],
    }
    if row.kind in ("goal", "own_goal"):
        scorer = row.side if row.kind == "goal" else row.side.other
        out = {"gameEventType": "OUT", "period": row.period, "outType": scorer[0].upper()}
        yield base | {"eventTime": time_s + (row.kind == "goal"), "gameEvents": out}


def metrica(export, folder, name="Sample_Game_9"):
    """One clock runs through the files, and a period's first frame is one step after its start."""
    info = export.match.info
    scale = np.array([info.length_m, -info.width_m])
    starts_s = np.cumsum([0, *(half.time_s[-1] for half in export.halves)])
    period = np.concatenate([np.full(len(h.time_s) - 1, h.number) for h in export.halves])
    time_s = np.concatenate([h.time_s[1:] + starts_s[h.number - 1] for h in export.halves]).round(3)
    ball = np.concatenate([half.ball_m[1:, :2] for half in export.halves]) / scale + 0.5
    xy = np.concatenate([half.xy_m[1:] for half in export.halves]) / scale + 0.5
    for side in Side:
        own = [index for index, player in enumerate(export.players) if player.side is side]
        table = pl.from_numpy(
            np.column_stack([xy[:, own].reshape(len(xy), -1), ball]), orient="row"
        )
        table = pl.DataFrame({"p": period, "f": np.arange(len(xy)) + 1, "t": time_s}).hstack(table)
        header = [
            ",,," + f"{side.title()},," * len(own) + ",",
            ",,," + "".join(f"{index + 1},," for index in own) + ",",
            "Period,Frame,Time [s]," + "".join(f"Player{index + 1},," for index in own) + "Ball,",
        ]
        rows = table.write_csv(include_header=False, float_precision=5)
        _write(
            folder / f"{name}_RawTrackingData_{side.title()}_Team.csv", "\n".join([*header, rows])
        )
    types = {"pass": "PASS,", "shot": "SHOT,OFF TARGET-OUT", "goal": "SHOT,ON TARGET-GOAL"}
    types |= {"foul": "FAULT RECEIVED,", "corner": "SET PIECE,CORNER KICK"}
    types |= {"own_goal": "BALL OUT,WOODWORK-GOAL", "clearance": "BALL LOST,CLEARANCE"}
    lines = ["Team,Type,Subtype,Period,Start Time [s],Start X,Start Y"]
    for row in export.rows:
        side = row.side.other if row.kind == "foul" else row.side
        kind = types.get(row.kind, "SET PIECE," + row.kind.upper().replace("_", " "))
        x, y = np.array(row.xy_m or (np.nan, np.nan)) / scale + 0.5
        when = f"{row.period},{row.time_s + starts_s[row.period - 1]:.2f}"
        lines.append(f"{side.title()},{kind},{when},{x:.2f},{y:.2f}")
    _write(folder / f"{name}_RawEventsData.csv", "\n".join(lines) + "\n")
    return folder


def cdf(export, folder, match_id="match_9"):
    info = export.match.info
    periods = [
        {"period": CDF_PERIODS[half.number - 1], "start_time": _clock(half.number, 0)}
        for half in export.halves
    ]
    teams = {
        side: {
            "id": f"t{side.code}",
            "name": info.team(side),
            "players": [
                {"id": p.id, "jersey_number": p.shirt} for p in export.players if p.side is side
            ],
        }
        for side in Side
    }
    meta = {"match": {"id": match_id, "kickoff_time": _clock(1, 0), "periods": periods}}
    meta |= {"teams": teams, "venue": {"pitch_length": info.length_m, "pitch_width": info.width_m}}
    _write(folder / "meta.json", json.dumps(meta))
    _write(folder / "tracking.jsonl", "".join(_cdf_lines(export, match_id)))
    _write(folder / "event.jsonl", "".join(_cdf_event(row, match_id) for row in export.rows))
    return folder


def _cdf_lines(export, match_id):
    for half in export.halves:
        homes, aways = _lists(export, half, lambda p: f'{{"id":"{p.id}","x":%s,"y":%s}}')
        for n, ball in enumerate(_balls(half)):
            ball["status"] = bool(half.in_play[n])
            ball |= {"poss_team_id": f"t{half.possession[n]}"} if half.in_play[n] else {}
            frame = {"frame_id": n, "timestamp": _clock(half.number, half.time_s[n]), "ball": ball}
            frame |= {"period": CDF_PERIODS[half.number - 1], "match": {"id": match_id}}
            teams = f'"home":{{"id":"t0","players":{homes[n]}}},'
            teams += f'"away":{{"id":"t1","players":{aways[n]}}}'
            yield f'{json.dumps(frame)[:-1]},"teams":{{{teams}}}}}\n'


def _cdf_event(row, match_id):
    kind, sub_type, outcome = {
        "pass": ("pass", None, "successful"),
        "shot": ("shot", None, "wide"),
        "goal": ("shot", None, "successful"),
        "own_goal": ("shot", None, "own_goal"),
        "penalty": ("shot", "penalty_kick", "saved"),
        "corner": ("pass", "corner_kick", "successful"),
        "foul": ("referee", "foul", "foul"),
        "offside": ("referee", "offside", "offside"),
        "clearance": ("defending", None, "clearance"),
    }.get(row.kind, ("pass", row.kind, "successful"))
    event = {"time": _clock(row.period, row.time_s), "period": CDF_PERIODS[row.period - 1]}
    event |= {"type": kind, "sub_type": sub_type, "outcome_type": outcome}
    event |= {"team_id": f"t{row.side.code}", **dict(zip("xy", row.xy_m or (), strict=False))}
    return (
        json.dumps({"match": {"id": match_id}, "meta": {"is_synced": False}, "event": event}) + "\n"
    )


def tracking_table(export):
    parts = []
    for half in export.halves:
        frame, player = np.nonzero(~np.isnan(half.xy_m[..., 0]))
        people = pl.DataFrame([{"team": p.side.value, "player": p.id} for p in export.players])
        x_m, y_m = half.xy_m[frame, player].T
        parts.append(
            people[player].with_columns(period=half.number, time_s=half.time_s[frame], x=x_m, y=y_m)
        )
        ball = pl.DataFrame(dict(zip("xyz", half.ball_m.T, strict=True)), nan_to_null=True)
        owners = np.array(["home", "away", "none"])[half.possession]
        parts.append(
            ball.with_columns(
                team=pl.lit("ball"),
                period=half.number,
                time_s=half.time_s,
                possession=pl.Series(owners),
                in_play=half.in_play,
            )
        )
    table = pl.concat(parts, how="diagonal").sort("period", "time_s", maintain_order=True)
    return table.select("period", "time_s", "team", "player", *"xyz", "possession", "in_play")


def events_table(export):
    rows = [
        (r.period, r.time_s, r.side.value, r.kind, *(r.xy_m or (None, None))) for r in export.rows
    ]
    names = ["period", "time_s", "team", "type", "x", "y"]
    return pl.DataFrame(rows, names, orient="row", infer_schema_length=None)


def table(export, folder):
    folder.mkdir(parents=True, exist_ok=True)
    tracking_table(export).write_csv(folder / "tracking.csv")
    events_table(export).write_csv(folder / "events.csv")
    return folder


LAYOUTS = {writer.__name__: writer for writer in (sportec, pff, metrica, cdf, table)}
