"""What a phase model is made of, readable from its weights without importing torch."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import safe_open

from backline.football.errors import InputError
from backline.football.phase import PHASE_NAMES

GRAPHS = ("delaunay", "knn3", "knn6", "radius", "complete")
PAPER_LAYERS = ("seaconv", "gatv2", "gcn", "gin")
LAYERS = ("relational", *PAPER_LAYERS, "aggregate")
RECURRENT = ("gru", "lstm")


@dataclass(frozen=True, slots=True)
class Design:
    layer: str = "relational"  # `aggregate` has no graph: team means and variances stand in
    graph: str = "delaunay"
    recurrent: str = "gru"
    width: int = 32
    depth: int = 2
    memory: int = 64
    # Beyond the paper: both directions of time, gaps filled, facts from within each second.
    extended: bool = True
    names: tuple[str, ...] = PHASE_NAMES
    # The changed thresholds of the rules that it learnt; None if it learnt from label files.
    rules: dict[str, float] | None = field(default_factory=dict)
    infer_possession: bool = False  # ignore the vendor's flags, where the labels gave rise to them

    def __post_init__(self) -> None:
        for name, choices in (("layer", LAYERS), ("graph", GRAPHS), ("recurrent", RECURRENT)):
            if getattr(self, name) not in choices:
                options = ", ".join(choices)
                raise InputError(f"{getattr(self, name)!r} is no {name}. Choose from {options}.")

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @staticmethod
    def read(weights: Path) -> "Design":
        with safe_open(weights, framework="numpy") as tensors:
            fields = json.loads(tensors.get_tensor("blueprint").tobytes())
        return Design(**fields | {"names": tuple(fields["names"])})


PRESETS = {
    "default": Design(),
    "paper": Design("seaconv", recurrent="lstm", width=64, depth=3, extended=False),
    "aggregate-lstm": Design("aggregate", recurrent="lstm", width=64, extended=False),
}
