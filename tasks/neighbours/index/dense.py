"""Upper bounds on the cosines of a batch of sources with all targets: a blocked matrix product in 16-bit integers.

Those multiply about twice as fast as floats do, and their rounding only adds a few candidates.
"""

import numpy as np

from nearkin.tasks.common.compiled import inlined, kernel
from nearkin.tasks.neighbours.index.lanes import (
    Lanes,
    add_pair_products,
    broadcast,
    converted,
    greatest,
    load,
    store,
    where,
)
from nearkin.tasks.neighbours.index.layout import LANES, TILE, Shape, aligned

UNIT = 32000
"""A component of 1. Two unit vectors' product then fits 31 bits, whatever their rounding."""
SHIFT, ZERO = 15, 32768
STEPS = UNIT**2 / 2**SHIFT
"""A cosine is stored in 16 bits as ZERO + cosine × STEPS, rounded down."""
CACHED_BYTES = 2**18
"""Of the leaves that all of a batch's sources are multiplied with before the next leaves are read."""


def quantised(unit: np.ndarray) -> np.ndarray:
    """Vectors no longer than 1 in 16-bit integers, with each two components as one number of 32 bits."""
    rounded = np.zeros((len(unit), unit.shape[1] + unit.shape[1] % 2), np.int16)
    rounded[:, : unit.shape[1]] = np.rint(unit * UNIT)
    return rounded.view(np.uint32)


def packed(pairs: np.ndarray, shape: Shape) -> np.ndarray:
    """Quantised targets by block. A block holds its vectors' first pairs, then their second, and so on."""
    blocks = aligned((len(shape.sizes), pairs.shape[1], LANES), np.uint32)
    blocks[shape.places // LANES, :, shape.places % LANES] = pairs
    return blocks


@inlined
def greatest_cosine(stored: Lanes, pairs: int) -> Lanes:
    """The greatest cosine that a stored one can stand for."""
    rounding = 0.502 * np.sqrt(2 * pairs) / UNIT
    return converted(stored, np.float64) * (1 / STEPS) + ((1.01 - ZERO) / STEPS + 2 * rounding + rounding**2)


@inlined
def _keep(shape: Shape, cosines: np.ndarray, block: int, sums: Lanes) -> None:
    stored = where((1 << shape.sizes[block]) - 1, converted(sums >> SHIFT, np.uint16), 0)
    store(cosines, block * LANES, stored)
    cosines[shape.above[block]] = greatest(stored)


@kernel
def multiply(shape: Shape, targets: np.ndarray, sources: np.ndarray, cosines: np.ndarray, stop: np.ndarray) -> None:
    """Fills a row of `cosines` for each source: at each place, the greatest cosine of the targets at or below it.

    The sources are a multiple of TILE. Each load from a leaf serves that many, whose sums stay in registers.
    """
    step = 1 + CACHED_BYTES // (4 * LANES * targets.shape[1])
    for first in range(shape.nodes, len(shape.sizes), step):
        for row in range(0, 0 if stop[0] else len(sources), TILE):
            for block in range(first, min(first + step, len(shape.sizes))):
                leaf = targets[block]
                a = b = c = d = broadcast(np.uint32(ZERO << SHIFT))
                for i in range(len(leaf)):
                    pairs = load(leaf, i * LANES)
                    a = add_pair_products(a, pairs, sources[row, i])
                    b = add_pair_products(b, pairs, sources[row + 1, i])
                    c = add_pair_products(c, pairs, sources[row + 2, i])
                    d = add_pair_products(d, pairs, sources[row + 3, i])
                _keep(shape, cosines[row], block, a)
                _keep(shape, cosines[row + 1], block, b)
                _keep(shape, cosines[row + 2], block, c)
                _keep(shape, cosines[row + 3], block, d)
    for row in range(len(sources)):
        for node in range(shape.nodes - 1, 0, -1):
            cosines[row, shape.above[node]] = greatest(load(cosines[row], node * LANES))
