"""Upper bounds on the cosines of a batch of sources with all targets: a blocked matrix product in small integers.

Those of 16 bits multiply twice as fast as floats do, and those of 8 bits twice as fast again where the processor has an
instruction for it. Each bound includes the most that rounding can have taken from it, which only adds a few candidates.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nearkin.tasks.common.compiled import inlined, kernel
from nearkin.tasks.neighbours.index.ahead import fill_nodes, keep
from nearkin.tasks.neighbours.index.dot import add_byte_products, add_pair_products
from nearkin.tasks.neighbours.index.lanes import Lanes, broadcast, converted, load, smaller
from nearkin.tasks.neighbours.index.layout import LANES, TILE, Shape, aligned
from nearkin.tasks.neighbours.index.quantised import STEPS, ZERO, Quantised

CACHED_BYTES = 2**18
"""Of the leaves that all of a batch's sources are multiplied with before the next leaves are read."""


class Packed:
    """Quantised targets by block. A block holds its vectors' first words, then their second, and so on."""

    def __init__(self, targets: Quantised, shape: Shape) -> None:
        self.shape, self.error = shape, targets.errors.max()
        self.blocks = aligned((len(shape.sizes), targets.words.shape[1], LANES), np.uint32)
        self.blocks[shape.places // LANES, :, shape.places % LANES] = targets.words
        if targets.narrow:  # the instruction takes one side's bytes as unsigned, so 128 is added to each
            self.blocks ^= 0x80808080


@dataclass
class Cosines:
    """A row holds ZERO + cosine × STEPS."""

    sources: Quantised
    targets: Packed

    def fill(self, batch: np.ndarray, rows: np.ndarray, stop: np.ndarray) -> None:
        tiles, narrow = np.resize(batch, -(-len(batch) // TILE) * TILE), self.sources.narrow
        words, errors, shifts = self.sources.words[tiles], self.sources.errors[tiles], self.sources.shifts[tiles]
        # No vector is longer than 1.01.
        rounding = 1.01 * (errors + self.targets.error) + errors * self.targets.error
        starts = np.ceil((ZERO + 1 + rounding * STEPS) * 2.0**shifts).astype(np.int64)
        starts -= 128 * words.view(np.int8).sum(axis=1) if narrow else 0
        multiply(self.targets.shape, self.targets.blocks, words, starts, shifts, rows, stop, narrow or None)


@inlined
def greatest_cosine(stored: Lanes) -> Lanes:
    return (converted(stored, np.float64) - ZERO) * (1 / STEPS)


@inlined
def _add(sums: Lanes, words: Lanes, word: int, narrow: Literal[True] | None) -> Lanes:
    return add_pair_products(sums, words, word) if narrow is None else add_byte_products(sums, words, word)


@inlined
def _stored(sums: Lanes, shift: int) -> Lanes:
    return converted(smaller(sums >> shift, 2**16 - 1), np.uint16)


@kernel
def multiply(
    shape: Shape,
    targets: np.ndarray,
    sources: np.ndarray,
    starts: np.ndarray,
    shifts: np.ndarray,
    rows: np.ndarray,
    stop: np.ndarray,
    narrow: Literal[True] | None,
) -> None:
    """The sources are a multiple of TILE. Each load from a leaf serves that many, whose sums stay in registers."""
    step = 1 + CACHED_BYTES // (4 * LANES * targets.shape[1])
    for first in range(shape.nodes, len(shape.sizes), step):
        for row in range(0, 0 if stop[0] else len(sources), TILE):
            for block in range(first, min(first + step, len(shape.sizes))):
                leaf = targets[block]
                a, b = broadcast(np.uint32(starts[row])), broadcast(np.uint32(starts[row + 1]))
                c, d = broadcast(np.uint32(starts[row + 2])), broadcast(np.uint32(starts[row + 3]))
                for i in range(len(leaf)):
                    words = load(leaf, i * LANES)
                    a, b = _add(a, words, sources[row, i], narrow), _add(b, words, sources[row + 1, i], narrow)
                    c, d = _add(c, words, sources[row + 2, i], narrow), _add(d, words, sources[row + 3, i], narrow)
                keep(shape, rows[row], block, _stored(a, shifts[row]))
                keep(shape, rows[row + 1], block, _stored(b, shifts[row + 1]))
                keep(shape, rows[row + 2], block, _stored(c, shifts[row + 2]))
                keep(shape, rows[row + 3], block, _stored(d, shifts[row + 3]))
    for row in range(len(sources)):
        fill_nodes(shape, rows[row])
