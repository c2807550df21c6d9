"""Names for the array types that cross between parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]


def runs(mask: Mask) -> Ints:
    """The stretches where `mask` holds, as [runs, 2] of start and exclusive stop."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
