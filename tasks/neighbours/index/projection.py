"""Shortens dense vectors so that the product of two short ones is no less than the cosine of the long ones.

A short vector holds a unit vector's first principal components, and then the length of the rest. By the Cauchy-Schwarz
inequality the product of those lengths bounds that of the rests. In real embeddings the rest is small.
"""

import numpy as np

from nearkin.tasks.neighbours.index import dense, split
from nearkin.tasks.neighbours.index.forms import lengths_of
from nearkin.tasks.neighbours.index.layout import SMOOTH, WORD

ROWS_A_COMPONENT = 20
"""With fewer sources or targets than this for each component, finding the axes takes longer than it saves."""
CANDIDATE_COST = 150
"""Comparing a pair exactly takes about as long as multiplying this many pairs of the same length."""
_ROWS, _PROBES, _SORTED_BY = 4096, 64, 32


class Projection:
    def __init__(self, targets: np.ndarray, sources: int, k: int) -> None:
        self.axes: np.ndarray | None = None
        if min(sources, len(targets)) >= max(ROWS_A_COMPONENT * targets.shape[1], _ROWS) and targets.shape[1] >= 32:
            self.axes = _cheapest_axes(targets, k)

    def quantised(self, vectors: np.ndarray) -> np.ndarray:
        parts = (_unit(vectors[start : start + _ROWS]) for start in range(0, len(vectors), _ROWS))
        return np.vstack(
            [dense.quantised(part if self.axes is None else _shortened(part, self.axes)) for part in parts]
        )

    def order(self, quantised: np.ndarray, threads: int) -> np.ndarray:
        """The rows with like vectors side by side, as a k-d tree of their first components has them."""
        order = np.arange(len(quantised), dtype=np.int32)
        if self.axes is not None:
            first = np.ascontiguousarray(quantised.view(np.int16)[:, :_SORTED_BY].T, float) / dense.UNIT
            ones, shares = np.ones(len(first)), np.zeros((len(first), WORD))
            split.split(split.Guides(first, SMOOTH * ones, ones, ones, shares, 2.0), order, threads)
        return order


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.divide(vectors, lengths_of(vectors)[:, None], out=np.empty(vectors.shape, np.float32))


def _shortened(unit: np.ndarray, axes: np.ndarray) -> np.ndarray:
    kept = unit @ axes
    rounding = len(axes) * 2.0**-21  # more than single precision can lose in a product
    return np.column_stack([kept, np.sqrt(np.maximum(1 - np.einsum("ij,ij->i", kept, kept), 0) + rounding)])


def _cheapest_axes(targets: np.ndarray, k: int) -> np.ndarray | None:
    """More components take longer to multiply, and let fewer candidates through. A sample counts the candidates."""
    length = targets.shape[1]
    sample = _unit(targets[:: len(targets) // max(_ROWS, 4 * length)])
    axes = np.linalg.eigh((sample.T @ sample).astype(float))[1][:, ::-1].astype(np.float32)
    probes = _unit(targets[1 :: len(targets) // _PROBES])
    cosines = np.hstack([probes @ _unit(targets[i : i + _ROWS]).T for i in range(0, len(targets), _ROWS)])
    place = -min(k + 1, len(targets))
    kth = np.partition(cosines, place, axis=1)[:, place, None]

    def cost(count: int) -> float:
        bounds = _shortened(probes, axes[:, :count]) @ _shortened(sample, axes[:, :count]).T
        return count / length + CANDIDATE_COST * np.mean(bounds >= kth)

    count = min((length * eighths // 8 - 1 for eighths in range(1, 9)), key=cost)
    return axes[:, :count].copy() if count < length - 1 else None
