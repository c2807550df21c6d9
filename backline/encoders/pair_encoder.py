"""The published system's dual encoders, which learn from curated pairs only. They are baselines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from backline.encoders.dual_encoder import Vectors, in_chunks
from backline.encoders.fitting import Schedule, fast_arithmetic, fit
from backline.encoders.tower import Tower
from backline.encoders.views import view
from backline.football.progress import Progress, silent
from backline.football.window import ATTACK_NODES, ATTACKERS, DEFENCE_NODES, DEFENDERS, Windows
from backline.tactics.pairs import Pair, pair_masks
from backline.tactics.signature import ATTACK_VIEW, DEFENCE_VIEW, columns, signature

STEPS = 300
_SIZE = 128
_BATCH = 64
_TEMPERATURE = 0.1
_LEARNING_RATE = 1e-3


@dataclass(frozen=True, slots=True)
class PairRecipe:
    fused: bool
    negatives: Literal["random", "hard", "mixed"]


RECIPES = {
    "dual encoder, random negatives": PairRecipe(False, "random"),
    "dual encoder, hard negatives": PairRecipe(False, "hard"),
    "dual encoder, mixed negatives": PairRecipe(False, "mixed"),
    "fused, the paper's recipe": PairRecipe(True, "mixed"),
}


class PairEncoder(nn.Module):
    """An attack view against a defence view, each a team and the ball, compared by cosine."""

    def __init__(self, fused: bool) -> None:
        super().__init__()
        self.attack = Tower(len(columns(ATTACK_VIEW)) * fused, _SIZE)
        self.defence = Tower(len(columns(DEFENCE_VIEW)) * fused, _SIZE)

    def attacks(self, windows: Windows) -> Tensor:
        seen = windows.without(DEFENDERS)
        shown = view(seen, ATTACK_NODES, signature(seen, ATTACK_VIEW), self.attack.device)
        return functional.normalize(self.attack(shown))

    def defences(self, windows: Windows) -> Tensor:
        seen = windows.without(ATTACKERS)
        shown = view(seen, DEFENCE_NODES, signature(seen, DEFENCE_VIEW), self.defence.device)
        return functional.normalize(self.defence(shown))

    def query_vectors(self, windows: Windows) -> Vectors:
        return in_chunks(self.attacks, windows, _SIZE)

    def index_vectors(self, windows: Windows) -> Vectors:
        return in_chunks(self.defences, windows, _SIZE)


def train_pair_encoder(
    recipe: PairRecipe,
    episode_ids: Sequence[str],
    windows: Windows,
    pairs: Sequence[Pair],
    seed: int,
    progress: Progress = silent,
) -> PairEncoder:
    """InfoNCE of each positive pair against the batch's other defences, its own curated failures,
    or both."""
    torch.manual_seed(seed)
    model = PairEncoder(recipe.fused)
    is_positive, is_failure = pair_masks(pairs, episode_ids)
    positives = np.argwhere(is_positive)

    def loss(step: int, rng: np.random.Generator) -> Tensor:
        queries, bank = positives[rng.integers(len(positives), size=_BATCH)].T
        usable = ~is_positive[np.ix_(queries, bank)] & (recipe.negatives != "hard")
        if recipe.negatives != "random":
            failures = np.flatnonzero(is_failure[queries].any(axis=0))
            bank, usable = (
                np.r_[bank, failures],
                np.c_[usable, is_failure[np.ix_(queries, failures)]],
            )
        np.fill_diagonal(usable, True)
        with fast_arithmetic():
            attacks, defences = model.attacks(windows[queries]), model.defences(windows[bank])
        logits = attacks @ defences.T / _TEMPERATURE
        logits = logits.masked_fill(torch.from_numpy(~usable).to(logits.device), -torch.inf)
        return -logits.log_softmax(dim=1).diagonal().mean()

    fit(model, loss, Schedule(STEPS, _LEARNING_RATE, seed=seed), progress=progress)
    return model
