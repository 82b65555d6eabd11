"""The compiled loops behind `SummedEncoder.sums`. Importing this module imports Numba."""

import numpy as np

from nearkin.tasks.common.compiled import kernel
from nearkin.tasks.neighbours.attributes.summed import Spans


@kernel
def dense_sums(x: Spans, y: Spans, out: np.ndarray) -> None:
    """Fills the three rows of `out`."""
    for pair in range(out.shape[1]):
        own, other = x.values[x.starts[pair] : x.stops[pair]], y.values[y.starts[pair] : y.stops[pair]]
        xy = xx = yy = 0.0
        for i in range(min(len(own), len(other))):
            a, b = np.float64(own[i]), np.float64(other[i])
            xy, xx, yy = xy + a * b, xx + a * a, yy + b * b
        out[0, pair], out[1, pair], out[2, pair] = xy, xx, yy


@kernel
def sparse_products(x: Spans, y: Spans, x_weights: Spans | None, y_weights: Spans | None, out: np.ndarray) -> None:
    """Merges the terms of each pair, which are in rising order. Without weights, it counts the shared ones."""
    for pair in range(len(out)):
        own, other = x.values[x.starts[pair] : x.stops[pair]], y.values[y.starts[pair] : y.stops[pair]]
        i = j = np.uint64(0)
        xy = 0.0
        while i < len(own) and j < len(other):
            a, b, product = own[i], other[j], 1.0
            if x_weights is not None and y_weights is not None:
                product = x_weights.values[x_weights.starts[pair] + i] * y_weights.values[y_weights.starts[pair] + j]
            xy += product * (a == b)
            i, j = i + np.uint64(a <= b), j + np.uint64(b <= a)
        out[pair] = xy
