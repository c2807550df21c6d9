"""Training the dual encoder, with the exact distances as its teacher."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from backline.encoders import weights_io
from backline.encoders.augment import hide, shake, vary
from backline.encoders.dual_encoder import UNIT_M, DualEncoder
from backline.encoders.fitting import Schedule, fast_arithmetic, fit
from backline.encoders.pool import PlayPool
from backline.football.progress import Progress, silent
from backline.football.window import Windows
from backline.tactics.distance import attack_gap, defence_gap
from backline.tactics.signature import signature

_GROUPS, _GROUP_SIZE = 3, 64
_TUNING_SHARE = 0.2  # of the steps, at the end; one group of each of these holds only episodes
_RANKING_M = 0.8  # temperatures: a candidate this much farther off is 1/e as likely
_OWN_DEFENCE_M = 0.4
_OWN_DEFENCE_WEIGHT = 0.5
_METRES_WEIGHT = 2.0


def train_dual_encoder(
    pool_at: Callable[[int], PlayPool],
    schedule: Schedule,
    start_from: Path | None = None,
    checkpoint: Path | None = None,
    progress: Progress = silent,
) -> DualEncoder:
    """Pre-train on every moment of play, then tune on episodes. `pool_at` gives a step's pool."""
    torch.manual_seed(schedule.seed)
    model = DualEncoder() if start_from is None else weights_io.load(DualEncoder(), start_from)

    def loss(step: int, rng: np.random.Generator) -> Tensor:
        tuning = step >= (1 - _TUNING_SHARE) * schedule.steps
        groups = [pool_at(step).group(_GROUP_SIZE, rng, tuning and n == 0) for n in range(_GROUPS)]
        whole = vary(Windows.join([group.windows for group in groups]), rng)
        overlapping = torch.from_numpy(np.stack([group.overlapping for group in groups]))
        return _loss(model, whole, overlapping.to(model.device), rng)

    fit(model, loss, schedule, checkpoint, progress)
    return model


def _loss(
    model: DualEncoder, whole: Windows, overlapping: Tensor, rng: np.random.Generator
) -> Tensor:
    partial = hide(whole, rng)
    shown = shake(partial, rng)
    with fast_arithmetic():
        attack, defence = model.attack_codes(shown), model.defence_codes(shown)
    # The teacher sees the whole query, so that a poor view learns to find what a good one would.
    spans = [slice(n * _GROUP_SIZE, (n + 1) * _GROUP_SIZE) for n in range(_GROUPS)]
    true_attack_m, true_defence_m = (
        torch.from_numpy(np.stack([gap(whole[span], partial[span]) for span in spans])).to(defence)
        for gap in (attack_gap, defence_gap)
    )
    attack_m = _apart_m(attack.as_query, attack.as_stored)
    defence_m = _apart_m(attack.expected_defence, defence)
    facts = torch.from_numpy(signature(whole)).to(defence)
    # The read-outs are used on whole views, so only those teach them.
    clear = torch.from_numpy((partial.present == whole.present).all(axis=(1, 2))).to(facts)[:, None]
    completed = model.complete_attack(attack, whole), model.complete_defence(defence, whole)
    return (
        torch.stack([((part - facts).square() * clear).mean() for part in completed]).sum()
        + _imitate(attack_m, true_attack_m, overlapping)
        + _imitate(defence_m, true_defence_m, overlapping)
        + _OWN_DEFENCE_WEIGHT * _find_own(defence_m, overlapping)
    )


def _apart_m(queries: Tensor, bank: Tensor) -> Tensor:
    queries, bank = (codes.view(_GROUPS, _GROUP_SIZE, -1) for codes in (queries, bank))
    squares = queries.square().sum(-1)[:, :, None] + bank.square().sum(-1)[:, None]
    return UNIT_M * (squares - 2 * queries @ bank.mT).clamp(min=1e-4).sqrt()


def _imitate(found_m: Tensor, true_m: Tensor, overlapping: Tensor) -> Tensor:
    """Rank a group as the teacher does, and agree with it on the metres."""
    found, true = ((-m / _RANKING_M).masked_fill(overlapping, -1e4) for m in (found_m, true_m))
    ranking = functional.cross_entropy(found.flatten(0, 1), true.softmax(-1).flatten(0, 1))
    error = functional.smooth_l1_loss(found_m, true_m, reduction="none") / (true_m + UNIT_M / 2)
    return ranking + _METRES_WEIGHT * (error * ~overlapping).mean()


def _find_own(defence_m: Tensor, overlapping: Tensor) -> Tensor:
    """Symmetric InfoNCE between each attack and the defence that really met it."""
    own = torch.eye(_GROUP_SIZE, dtype=torch.bool, device=overlapping.device)
    # Overlapping windows share frames; as negatives they would push a move away from itself.
    logits = (-defence_m / _OWN_DEFENCE_M).masked_fill(overlapping & ~own, -1e4)
    both_ways = logits.log_softmax(dim=-1) + logits.log_softmax(dim=-2)
    return -both_ways.diagonal(dim1=-2, dim2=-1).mean() / 2
