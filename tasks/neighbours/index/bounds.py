"""The least distance that one attribute can have in each lane of a block. In a leaf a lane is a target."""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.neighbours.index import dense
from nearkin.tasks.neighbours.index.arrays import Scratch, Targets
from nearkin.tasks.neighbours.index.lanes import Lanes, have_any, larger, load, root, smaller, spread, where
from nearkin.tasks.neighbours.index.layout import (
    ANCESTORS,
    BITS,
    DIRECTIONS,
    LANES,
    LINE,
    OVERLAP,
    POINTS,
    SEQUENCES,
    Slot,
)
from nearkin.tasks.neighbours.index.products import common_product


class Block(NamedTuple):
    """Where a block's data starts. In a leaf, `low` and `high` are the same."""

    number: int
    low: int
    high: int
    words: int


@inlined
def block_at(targets: Targets, number: int) -> Block:
    high = number + len(targets.shape.sizes) if number < targets.shape.nodes else number
    return Block(number, number * targets.cell_stride, high * targets.cell_stride, number * targets.word_stride)


@inlined
def low(targets: Targets, block: Block, column: int) -> Lanes:
    return load(targets.cells, block.low + column * LANES)


@inlined
def high(targets: Targets, block: Block, column: int) -> Lanes:
    return load(targets.cells, block.high + column * LANES)


@inlined
def lanes_with(targets: Targets, block: Block, word: int, bits: int) -> int:
    return have_any(targets.words, block.words + word * LANES, np.uint64(bits))


@inlined
def gap(targets: Targets, block: Block, column: int, position: float, above: float, below: float) -> Lanes:
    # A cost may be infinite. Times a gap of 0 that is NaN, which `larger` drops.
    over, under = low(targets, block, column) - position, position - high(targets, block, column)
    return larger(over * above, larger(under * below, 0.0))


@inlined
def line(targets: Targets, block: Block, slot: Slot, source: np.ndarray, probe: int) -> Lanes:
    return smaller(gap(targets, block, slot.column, source[probe], source[probe + 1], source[probe + 2]), 1.0)


@inlined
def _ancestors(targets: Targets, block: Block, slot: Slot, node: int, depth: float) -> Lanes:
    first, last = low(targets, block, slot.column), high(targets, block, slot.column)
    shared = spread(0.0)  # the depth of the deepest ancestor that the source may share with the lane
    while node:
        inside = (last >= float(node)) & (first <= targets.numbers[slot.first + slot.length + node])
        shared = where(inside, shared + 1.0, shared)
        node = int(targets.numbers[slot.first + node])
    edges = larger(low(targets, block, slot.column + 1), shared) + depth - shared * 2.0
    return where(shared >= depth if slot.flag else 0, 0.0, smaller(edges * slot.scale, 1.0))


@inlined
def _chord(targets: Targets, block: Block, slot: Slot, source: np.ndarray, probe: int) -> Lanes:
    square = spread(0.0)
    for axis in range(3):
        side = gap(targets, block, slot.column + axis, source[probe + axis], 1.0, 1.0)
        square = square + side * side
    return smaller(root(square) * slot.scale, 1.0)


@inlined
def cosine(scratch: Scratch, block: Block, vectors: int, length: int) -> Lanes:
    """The greatest that each lane can have, in one of the sets of dense vectors."""
    return dense.most(load(scratch.cosines[vectors, scratch.in_batch[0]], block.number * LANES), length)


@inlined
def _overlap(targets: Targets, scratch: Scratch, block: Block, slot: Slot, own_square: float) -> Lanes:
    common = common_product(targets, scratch, slot.products, block.number)
    product = larger(common, load(scratch.products, (slot.products * len(targets.shape.sizes) + block.number) * LANES))
    square = low(targets, block, slot.column)
    if slot.flag:  # no overlap is larger than either set
        product = smaller(product, own_square)
        square = larger(square, product)
    if slot.form == SEQUENCES:
        return 1.0 - product / larger(square, own_square)
    divisor = square * slot.target + product * slot.product + own_square * slot.source
    return larger(1.0 - product / larger(divisor, 1e-300), 0.0)


@inlined
def bound(targets: Targets, scratch: Scratch, block: Block, slot: Slot, source: np.ndarray, probe: int) -> Lanes:
    if slot.form == LINE:
        return line(targets, block, slot, source, probe)
    if slot.form == BITS:
        return where(lanes_with(targets, block, slot.word, source[probe]), source[probe + 1], 1.0)
    if slot.form == ANCESTORS:
        return _ancestors(targets, block, slot, int(source[probe]), source[probe + 1])
    if slot.form == POINTS:
        return _chord(targets, block, slot, source, probe)
    if slot.form == OVERLAP or slot.form == SEQUENCES:
        return _overlap(targets, scratch, block, slot, source[probe + 1])
    if slot.form == DIRECTIONS:
        return larger((1.0 - cosine(scratch, block, slot.products, slot.length)) * 0.5, 0.0)
    return spread(0.0)
