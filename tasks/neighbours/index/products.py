"""Upper bounds on a source's dot products with the targets' sparse vectors, at every place in the tree.

The bounds are 16-bit integers, rounded up. Rare terms are added up term by term through an inverted index. Common
terms are dense columns, of which each node keeps the greatest weight, so that a search need not look at every leaf.
Where that prunes little, a sweep adds the columns for all leaves and gives each node the greatest product below it.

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
from nearkin.tasks.neighbours.index.layout import AVOID, LANES, OVERLAP, SEQUENCES, Slot

FULL = 65535
SWEPT = -1
"""As a count of touched leaves: all of them."""


@inlined
def add_common(targets: Targets, scratch: Scratch, attribute: int, block: int, product: Lanes) -> Lanes:
    """Adds ⌈weight × factor / 256⌉ for each of the source's common terms."""
    for i in range(scratch.common_counts[attribute]):
        weights = converted(load(targets.common, scratch.common_columns[attribute, i] + block * LANES), np.uint16) << 8
        factor = scratch.common_factors[attribute, i]
        product = saturating_sum(product, high_product(weights, factor) + smaller(weights * factor, 1))
    return product


@inlined
def _clear(targets: Targets, scratch: Scratch, products: np.ndarray, attribute: int) -> None:
    """Undoes the work for the source before."""
    above, count = targets.shape.above, scratch.touched_counts[attribute]
    for i in range(len(above) if count == SWEPT else 0):
        store(products, i * LANES, broadcast(np.uint16(0)))
    for i in range(count):
        block = scratch.touched[attribute, i]
        store(products, block * LANES, broadcast(np.uint16(0)))
        place = above[block]
        while place >= 0 and products[place]:
            products[place], place = 0, above[place // LANES]


@inlined
def _scale(slot: Slot, source: np.ndarray) -> float:
    """A power of two, so that the products of sets are exact, at which no true product reaches half of FULL."""
    square = 1e-30
    for probe in range(slot.probe, slot.probe + slot.probes * slot.width, slot.width):
        square = source[probe + 1] if source[probe + 1] > square else square
    most = np.float64(FULL // 2 / (np.sqrt(square) * slot.scale))
    return np.int64(most.view(np.int64) >> 52 << 52).view(np.float64)


@inlined
def _mark_one(
    targets: Targets, sources: Sources, scratch: Scratch, slot: Slot, source: np.ndarray, rare: bool, sweep: bool
) -> None:
    shape, attribute, postings = targets.shape, slot.products, targets.postings
    products, touched, scale = scratch.products[attribute], scratch.touched[attribute], _scale(slot, source)
    _clear(targets, scratch, products, attribute)

    # Several probes of one attribute are added together, which bounds each of them.
    common = count = 0
    for probe in range(slot.probe, slot.probe + slot.probes * slot.width, slot.width):
        if np.isnan(source[probe]):
            continue
        bag = int(source[probe])
        for entry in range(sources.bags.starts[bag], sources.bags.starts[bag + 1]):
            term = sources.bags.terms[entry]
            factor = int(min(np.ceil(sources.bags.weights[entry] * targets.term_steps[term] * 256 * scale), FULL))
            if targets.term_columns[term] >= 0:
                scratch.common_columns[attribute, common] = targets.term_columns[term] * len(products)
                scratch.common_factors[attribute, common] = factor
                common += 1
            # Indexes are unsigned, so that Numba checks for no negative one.
            first, last = np.uint64(postings.starts[term]), np.uint64(postings.starts[term + rare])
            for posting in range(first, last):
                target = np.uint32(postings.columns[posting])
                products[target] = min(products[target] + ((factor * postings.values[posting] + 255) >> 8), FULL)
            for posting in range(first, first if sweep else last):
                leaf = np.uint32(postings.columns[posting]) // np.uint32(LANES)
                touched[np.uint64(count)] = leaf
                count += 1 - scratch.is_touched[leaf]
                scratch.is_touched[leaf] = 1
    scratch.common_counts[attribute], scratch.product_units[attribute] = common, 1 / scale

    for i in range(len(shape.sizes) - 1 if sweep else count):
        block = len(shape.sizes) - 1 - i if sweep else touched[i]
        lanes = load(products, block * LANES)
        if block >= shape.nodes:
            lanes = add_common(targets, scratch, attribute, block, lanes)
            store(products, block * LANES, lanes)
        place = shape.above[block]
        if slot.form == AVOID:
            products[place] = least(where((1 << shape.sizes[block]) - 1, lanes, FULL))
        else:
            products[place] = most = greatest(lanes)
            while not sweep and place >= LANES:
                place = shape.above[place // LANES]
                products[place] = max(products[place], most)
        if not sweep:
            scratch.is_touched[block] = 0
    scratch.touched_counts[attribute] = SWEPT if sweep else count
    scratch.common_counts[attribute] = 0 if sweep else common


@inlined
def mark(targets: Targets, sources: Sources, scratch: Scratch, source: np.ndarray, rare: bool, sweep: bool) -> None:
    """Fills `scratch.products`. Without `rare` only the common terms count, which is enough to tell like sources."""
    for attribute in range(targets.tight, len(targets.slots)):
        slot = targets.slots[attribute]
        if slot.form == OVERLAP or slot.form == SEQUENCES or slot.form == AVOID:
            _mark_one(targets, sources, scratch, slot, source, rare, sweep and slot.swept != 0)
