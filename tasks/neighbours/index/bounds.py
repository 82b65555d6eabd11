"""Lower bounds on one attribute's distance from a source to each lane of a block. In a leaf a lane is a target."""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.neighbours.index import dense
from nearkin.tasks.neighbours.index.arrays import Scratch, Sources, Targets
from nearkin.tasks.neighbours.index.edits import fewest_edits
from nearkin.tasks.neighbours.index.lanes import (
    Lanes,
    broadcast,
    converted,
    larger,
    load,
    root,
    smaller,
    where,
)
from nearkin.tasks.neighbours.index.layout import (
    ANCESTORS,
    AVOID,
    BITS,
    DIRECTIONS,
    LANES,
    LINE,
    POINTS,
    SEQUENCES,
    WORD,
    Slot,
)
from nearkin.tasks.neighbours.index.products import add_common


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
    return (load(targets.words, block.words + word * LANES) & bits) > 0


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
    """The edges between two nodes of a tree. A subtree is a range of depth-first numbers."""
    first, last = low(targets, block, slot.column), high(targets, block, slot.column)
    shared = broadcast(0.0)  # the depth of the deepest ancestor that the source may share with the lane
    while node:
        inside = (last >= float(node)) & (first <= targets.numbers[slot.first + slot.length + node])
        shared = where(inside, shared + 1.0, shared)
        node = int(targets.numbers[slot.first + node])
    edges = larger(low(targets, block, slot.column + 1), shared) + depth - shared * 2.0
    return where(shared >= depth if slot.flag else 0, 0.0, smaller(edges * slot.scale, 1.0))


@inlined
def _intervals(targets: Targets, block: Block, slot: Slot, start: float, end: float) -> Lanes:
    """The gap between two intervals, or 1 − a Ratio of their overlap and lengths."""
    floor, ceiling = (-np.inf, np.inf) if slot.flag else (min(slot.low, start), max(slot.high, end))
    first, last = (
        larger(low(targets, block, slot.column), floor),
        smaller(high(targets, block, slot.column + 1), ceiling),
    )
    apart, overlap = broadcast(np.inf), broadcast(0.0)
    for turn in range(-1 if slot.period else 0, 2 if slot.period else 1):
        shared = smaller(last + turn * slot.period, end) - larger(first + turn * slot.period, start)
        apart, overlap = smaller(larger(0.0 - shared, 0.0), apart), overlap + larger(shared, 0.0)
    if slot.flag:
        return smaller(larger(apart * slot.scale, 0.0), 1.0)
    shortest = smaller(low(targets, block, slot.column + 1), ceiling) - larger(high(targets, block, slot.column), floor)
    # On a line no overlap is longer than the target. On a circle, a source may pass the target twice.
    shortest = larger(shortest, broadcast(0.0) if slot.period else overlap)
    whole = shortest * slot.target + (end - start) * slot.source + overlap * slot.product
    return where(whole > 0.0, larger(1.0 - overlap / whole, 0.0), where(apart > 0.0, 1.0, 0.0))


@inlined
def _chord(targets: Targets, block: Block, slot: Slot, source: np.ndarray, probe: int) -> Lanes:
    """The straight line from a point on a sphere to a box, which is no longer than the arc."""
    square = broadcast(0.0)
    for axis in range(3):
        side = gap(targets, block, slot.column + axis, source[probe + axis], 1.0, 1.0)
        square = square + side * side
    return smaller(root(square) * slot.scale, 1.0)


@inlined
def _ahead(scratch: Scratch, block: Block, which: int) -> Lanes:
    _, batch, places = scratch.ahead.shape
    return load(scratch.ahead, (which * batch + scratch.in_batch[0]) * places + block.number * LANES)


@inlined
def cosine(scratch: Scratch, block: Block, vectors: int) -> Lanes:
    """The greatest cosine that each lane can have, in one of the sets of dense vectors."""
    return dense.greatest_cosine(_ahead(scratch, block, vectors))


@inlined
def _overlap(targets: Targets, scratch: Scratch, block: Block, slot: Slot, own_square: float) -> Lanes:
    """1 − the similarity of two sparse vectors, from their greatest product and the target's least length."""
    rare = load(scratch.products, slot.products * scratch.products.shape[1] + block.number * LANES)
    steps = add_common(targets, scratch, slot.products, block.number, rare)
    if slot.form == AVOID:  # several probes' products are added up, and their sum says nothing of the least
        return where((steps > 0) if slot.probes == 1 else 0, 1.0, 0.0)
    product = converted(steps, np.float64) * scratch.product_units[slot.products]
    square = low(targets, block, slot.column)
    if slot.flag:  # no overlap is larger than either set
        product = smaller(product, own_square)
        square = larger(square, product)
    divisor = square * slot.target + product * slot.product + own_square * slot.source
    return larger(1.0 - product / larger(divisor, 1e-300), 0.0)


@inlined
def _spelling(
    targets: Targets, sources: Sources, scratch: Scratch, block: Block, slot: Slot, source: np.ndarray, probe: int
) -> Lanes:
    """The fewest edits between two strings, as a share of the longer."""
    bag, length = int(source[probe]), source[probe + 1]
    shortest, longest = low(targets, block, slot.column), high(targets, block, slot.column)
    if slot.products >= 0:
        edits = _ahead(scratch, block, slot.products) ^ -1
    elif block.number >= targets.shape.nodes:
        classes = sources.bags.weights[sources.bags.starts[bag] : sources.bags.starts[bag + 1]]
        edits = fewest_edits(targets.words, block.words + slot.word * LANES, classes, longest)
    else:
        longer = larger(shortest, length)
        return (longer - smaller(longest, length)) / longer
    return larger(converted(edits, np.float64) - larger(longest - WORD, 0.0), 0.0) / larger(longest, length)


@inlined
def tight_bound(targets: Targets, block: Block, slot: Slot, source: np.ndarray, probe: int) -> Lanes:
    """For the forms whose bound in a leaf is the distance itself."""
    if slot.form == LINE:
        return line(targets, block, slot, source, probe)
    if slot.form == BITS:
        return where(lanes_with(targets, block, slot.word, np.uint64(source[probe])), source[probe + 1], 1.0)
    if slot.form == ANCESTORS:
        return _ancestors(targets, block, slot, int(source[probe]), source[probe + 1])
    return _intervals(targets, block, slot, source[probe], source[probe + 1])


@inlined
def loose_bound(
    targets: Targets, sources: Sources, scratch: Scratch, block: Block, slot: Slot, source: np.ndarray, probe: int
) -> Lanes:
    if slot.form == SEQUENCES:
        return _spelling(targets, sources, scratch, block, slot, source, probe)
    if slot.form == POINTS:
        return _chord(targets, block, slot, source, probe)
    if slot.form == DIRECTIONS:
        return smaller(larger((1.0 - cosine(scratch, block, slot.products)) * slot.scale, 0.0), 1.0)
    return _overlap(targets, scratch, block, slot, source[probe + 1])
