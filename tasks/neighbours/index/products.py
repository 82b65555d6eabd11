"""Upper bounds on a source's dot products with the targets' sparse vectors, at every place in the tree.

The bounds are 16-bit integers, rounded up. Rare terms are added up term by term through an inverted index, and each
node gets the greatest sum below it. Common terms are dense columns, of which each node keeps the greatest weight, and
are added only in the blocks that the search visits. Where that prunes little, a sweep adds them in every leaf first.
The less common of them are in the inverted index too, which is then the quicker way.

For AVOID a node has the least product instead, which is above 0 only if every target below shares a term.
"""

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.neighbours.index.arrays import Scratch, Sources, Targets
from nearkin.tasks.neighbours.index.lanes import (
    Lanes,
    broadcast,
    converted,
    greatest,
    high_product,
    least,
    load,
    saturating_sum,
    smaller,
    store,
    where,
)
from nearkin.tasks.neighbours.index.layout import AVOID, LANES, OVERLAP, Shape, Slot

FULL = 65535
TOUCHES = 4
"""With a posting for every so many blocks, going through all blocks is quicker than noting those that they touch."""


@inlined
def add_common(targets: Targets, scratch: Scratch, attribute: int, block: int, product: Lanes) -> Lanes:
    """Adds ⌈weight × factor / 256⌉ for each of the source's common terms."""
    for i in range(scratch.common_counts[attribute]):
        weights = converted(load(targets.common, scratch.common_columns[attribute, i] + block * LANES), np.uint16) << 8
        factor = scratch.common_factors[attribute, i]
        product = saturating_sum(product, high_product(weights, factor) + smaller(weights * factor, 1))
    return product


@inlined
def _scale(slot: Slot, source: np.ndarray) -> float:
    """A power of two, so that the products of sets are exact, at which no true product reaches half of FULL."""
    square = 1e-30
    for probe in range(slot.probe, slot.probe + slot.probes * slot.width, slot.width):
        square = source[probe + 1] if source[probe + 1] > square else square
    most = np.float64(FULL // 2 / (np.sqrt(square) * slot.scale))
    return np.int64(most.view(np.int64) >> 52 << 52).view(np.float64)


@inlined
def _add_rare(targets: Targets, products: np.ndarray, term: int, factor: int) -> None:
    postings = targets.postings  # indexes are unsigned, so that Numba checks for no negative one
    for posting in range(np.uint64(postings.starts[term]), np.uint64(postings.starts[term + 1])):
        target = np.uint32(postings.columns[posting])
        products[target] = min(products[target] + ((factor * postings.values[posting] + 255) >> 8), FULL)


@inlined
def _enqueue(scratch: Scratch, queue: np.ndarray, count: int, block: int) -> int:
    """Adds a block unless it is waiting already, without a branch. Returns the new count."""
    queue[np.uint64(count)] = block
    count += 1 - scratch.is_touched[np.uint64(block)]
    scratch.is_touched[np.uint64(block)] = 1
    return count


@inlined
def _pass_up(shape: Shape, products: np.ndarray, block: int, lanes: Lanes, avoid: bool) -> None:
    product = least(where((1 << shape.sizes[block]) - 1, lanes, FULL)) if avoid else greatest(lanes)
    products[np.uint64(shape.above[np.uint64(block)])] = product


@inlined
def _mark_one(
    targets: Targets, sources: Sources, scratch: Scratch, slot: Slot, source: np.ndarray, rare: bool, sweep: bool
) -> None:
    shape, attribute, postings, avoid = targets.shape, slot.products, targets.postings, slot.form == AVOID
    products, touched, scale = scratch.products[attribute], scratch.touched[attribute], _scale(slot, source)
    if scratch.touched_counts[attribute] < 0:  # by the source before
        products[:] = 0
    for i in range(scratch.touched_counts[attribute]):
        store(products, touched[i] * LANES, broadcast(np.uint16(0)))

    # Several probes of one attribute are added together, which bounds each of them.
    common = count = added = 0
    everywhere = sweep
    for probe in range(slot.probe, slot.probe + slot.probes * slot.width, slot.width):
        if np.isnan(source[probe]):
            continue
        bag = int(source[probe])
        for entry in range(sources.bags.starts[bag], sources.bags.starts[bag + 1]):
            term = sources.bags.terms[entry]
            factor = int(min(np.ceil(sources.bags.weights[entry] * targets.term_steps[term] * 256 * scale), FULL))
            listed = postings.starts[term + 1] - postings.starts[term]
            if targets.term_columns[term] >= 0 and not (sweep and listed):
                scratch.common_columns[attribute, common] = targets.term_columns[term] * len(products)
                scratch.common_factors[attribute, common] = factor
                common += 1
            elif rare:
                _add_rare(targets, products, term, factor)
                added += listed
                everywhere |= added * TOUCHES > len(shape.sizes)
                for posting in range(postings.starts[term], postings.starts[term + (not everywhere)]):
                    count = _enqueue(scratch, touched, count, np.uint32(postings.columns[posting]) // np.uint32(LANES))
    scratch.common_counts[attribute], scratch.product_units[attribute] = common, 1 / scale

    done = 0
    while done < count:
        block, done = touched[done], done + 1
        scratch.is_touched[block] = 0
        if block and not everywhere:
            _pass_up(shape, products, block, load(products, block * LANES), avoid)
            count = _enqueue(scratch, touched, count, np.uint64(shape.above[block]) // np.uint64(LANES))
    if everywhere:
        swept = sweep and common > 0
        for block in range(shape.nodes, len(shape.sizes)):
            lanes = load(products, block * LANES)
            if swept:
                lanes = add_common(targets, scratch, attribute, block, lanes)
                store(products, block * LANES, lanes)
            _pass_up(shape, products, block, lanes, avoid)
        for block in range(shape.nodes - 1, 0, -1):
            _pass_up(shape, products, block, load(products, block * LANES), avoid)
    scratch.touched_counts[attribute] = -1 if everywhere else count
    scratch.common_counts[attribute] = 0 if sweep else common


@inlined
def mark(targets: Targets, sources: Sources, scratch: Scratch, source: np.ndarray, rare: bool, sweep: bool) -> None:
    """Fills `scratch.products`. Without `rare` only the common terms count, which is enough to tell like sources."""
    for attribute in range(targets.tight, len(targets.slots)):
        slot = targets.slots[attribute]
        if slot.form == OVERLAP or slot.form == AVOID:
            _mark_one(targets, sources, scratch, slot, source, rare, sweep and slot.swept != 0)
