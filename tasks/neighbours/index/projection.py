"""Shortens dense vectors so that the product of two short ones is no less than the cosine of the long ones.

A short vector holds a unit vector's first principal components, and then the length of the rest. By the Cauchy-Schwarz
inequality the product of those lengths bounds that of the rests. In real embeddings the rest is small.

For integers of 8 bits, the short vectors are then turned at random. That keeps their products, and leaves no component
much larger than the others.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nearkin.tasks.common.threads import Answer, in_parallel
from nearkin.tasks.neighbours.index import dot, split
from nearkin.tasks.neighbours.index.forms import lengths_of
from nearkin.tasks.neighbours.index.layout import SMOOTH, WORD
from nearkin.tasks.neighbours.index.quantised import Grid, Quantised, joined

ROWS_A_COMPONENT = 20
"""With fewer sources or targets than this for each component, finding the axes takes longer than it saves."""
CANDIDATE_COST = 300
"""Comparing a pair exactly takes about as long as multiplying this many pairs of the same length in 16 bits."""
_ROWS, _PROBES, _SORTED_BY, _CACHED_NUMBERS = 4096, 64, 32, 2**18


@dataclass
class Projection:
    """With no `axes`, the vectors keep their length."""

    threads: int
    grid: Grid = Grid()  # noqa: RUF009
    axes: np.ndarray | None = None
    turn: np.ndarray | None = None

    def targets(self, vectors: np.ndarray) -> Quantised:
        return joined(_in_parts(lambda unit: self.grid.targets(self._shortened(unit)), vectors, self.threads))

    def sources(self, vectors: np.ndarray) -> Quantised:
        return joined(_in_parts(lambda unit: self.grid.sources(self._shortened(unit)), vectors, self.threads))

    def _shortened(self, unit: np.ndarray) -> np.ndarray:
        if self.axes is None:
            return unit
        short = _with_rest(unit @ self.axes, len(self.axes))
        return short if self.turn is None else short @ self.turn

    def order(self, vectors: np.ndarray) -> np.ndarray:
        """The rows with like vectors side by side, as a k-d tree of their first components has them."""
        order = np.arange(len(vectors), dtype=np.int32)
        if self.axes is not None:
            axes = self.axes[:, :_SORTED_BY].T
            first = np.hstack(_in_parts(lambda unit: axes @ unit.T, vectors, self.threads), dtype=float)
            ones, shares = np.ones(len(first)), np.zeros((len(first), WORD))
            split.split(split.Guides(first, SMOOTH * ones, ones, ones, shares, 2.0), order, self.threads)
        return order


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.divide(vectors, lengths_of(vectors)[:, None], out=np.empty(vectors.shape, np.float32))


def _in_parts(work: Callable[[np.ndarray], Answer], vectors: np.ndarray, threads: int) -> list[Answer]:
    """Works on the unit vectors, few enough at a time to stay in the processor's cache."""
    step = _CACHED_NUMBERS // vectors.shape[1] + 1
    return in_parallel(lambda start: work(_unit(vectors[start : start + step])), range(0, len(vectors), step), threads)


def _with_rest(kept: np.ndarray, length: int) -> np.ndarray:
    rounding = length * 2.0**-21  # more than single precision can lose in a product
    return np.column_stack([kept, np.sqrt(np.maximum(1 - np.einsum("ij,ij->i", kept, kept), 0) + rounding)])


def cheapest_projection(targets: np.ndarray, sources: int, k: int, threads: int) -> Projection:
    """More components and bits take longer to multiply, and let fewer candidates through. A sample counts them."""
    rows, length = targets.shape
    if min(sources, rows) < max(ROWS_A_COMPONENT * length, _ROWS) or length < 32:
        return Projection(threads)
    sample = _unit(targets[:: rows // max(_ROWS, 4 * length)])
    axes = np.linalg.eigh((sample.T @ sample).astype(float))[1][:, ::-1].astype(np.float32)
    probes = _unit(targets[1 :: rows // _PROBES])
    cosines, place = np.hstack(_in_parts(lambda unit: probes @ unit.T, targets, threads)), -min(k + 1, rows)
    cosines.partition(place, axis=1)
    kth, probes, sample = cosines[:, place, None], probes @ axes, sample @ axes
    # In standard deviations, the largest component that the turned targets are likely to have.
    largest = np.sqrt(2 * np.log(2 * targets.size))
    byte_error = 2 * largest / 127 / np.sqrt(12)

    costs = {}
    for count in {-(-length * sixteenths // 64) * 4 - 1 for sixteenths in range(2, 17)} & set(range(length)):
        spare = _with_rest(probes[:, :count], length) @ _with_rest(sample[:, :count], length).T - kth
        costs[count, 16] = count / length + CANDIDATE_COST * np.mean(spare >= 0)
        if dot.multiplies_bytes():
            costs[count, 8] = count / length / 2 + CANDIDATE_COST * np.mean(spare >= -byte_error)
    count, bits = min(costs, key=costs.__getitem__)
    if bits == 16:
        return Projection(threads, axes=axes[:, :count].copy())
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(count + 1, count + 1)))[0].astype(np.float32)
    return Projection(threads, Grid(np.int8, 127 * np.sqrt(count + 1) / largest), axes[:, :count].copy(), turn)
