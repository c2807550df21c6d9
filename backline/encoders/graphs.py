"""Dense per-frame graphs. With at most 23 nodes, masked matrices beat sparse edge lists."""

from typing import NamedTuple

import torch
from torch import Tensor

TEAM_MATES, OPPONENTS, BALL_NEIGHBOURS = 3, 2, 5
BALL_TEAM = -1


class Graphs(NamedTuple):
    nodes: Tensor  # [graphs, nodes, features]
    xy_m: Tensor  # [graphs, nodes, 2]
    present: Tensor  # [graphs, nodes]
    edges: Tensor  # [graphs, relations, nodes, nodes]; True where row hears from column


def proximity_edges(xy_m: Tensor, present: Tensor, team: Tensor) -> Tensor:
    """Edges to the nearest team-mates, between the ball and its nearest players and, where
    `team` [nodes] names two teams, to the nearest opponents: two or three relations."""
    x_m, y_m = xy_m.unbind(-1)
    apart = (x_m[:, :, None] - x_m[:, None]).square() + (y_m[:, :, None] - y_m[:, None]).square()
    apart = apart.masked_fill(~(present[:, :, None] & present[:, None]), torch.inf)
    is_player = team != BALL_TEAM
    same = (team[:, None] == team) & ~torch.eye(len(team), dtype=torch.bool, device=team.device)
    opposed = (team[:, None] != team) & is_player[:, None] & is_player
    from_ball = torch.zeros_like(apart, dtype=torch.bool)
    from_ball[:, ~is_player] = _nearest(apart[:, ~is_player], is_player, BALL_NEIGHBOURS)
    relations = [_nearest(apart, same, TEAM_MATES), from_ball | from_ball.mT]
    if opposed.any():
        relations.append(_nearest(apart, opposed, OPPONENTS))
    return torch.stack(relations, dim=1)


def _nearest(apart: Tensor, allowed: Tensor, count: int) -> Tensor:
    # Ties are all kept: breaking them would let the order of the slots matter.
    apart = rest = apart.masked_fill(~allowed, torch.inf)
    for _ in range(count - 1):
        rest = rest.masked_fill(rest <= rest.amin(dim=-1, keepdim=True), torch.inf)
    return (apart <= rest.amin(dim=-1, keepdim=True)) & apart.isfinite()
