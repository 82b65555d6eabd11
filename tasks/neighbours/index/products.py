"""Before a source is searched: its products with the targets' sparse vectors, and the greatest below each node."""

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.neighbours.index.arrays import Scratch, Sources, Targets
from nearkin.tasks.neighbours.index.lanes import Lanes, greatest, load, spread, store
from nearkin.tasks.neighbours.index.layout import LANES, OVERLAP, SEQUENCES, Slot


@inlined
def common_product(targets: Targets, scratch: Scratch, attribute: int, block: int) -> Lanes:
    """The most that the source's common terms give with any target in each lane."""
    product = spread(0.0)
    for i in range(scratch.common_counts[attribute]):
        weights = load(targets.common, scratch.common_columns[attribute, i] + block * LANES)
        product = product + weights * scratch.common_weights[attribute, i]
    return product


@inlined
def _sparse(
    targets: Targets,
    sources: Sources,
    scratch: Scratch,
    products: np.ndarray,
    slot: Slot,
    source: np.ndarray,
    rare: bool,
) -> None:
    """Only the leaves that hold one of the source's rare terms get products. For the rest, common terms are all."""
    attribute, above, postings = slot.products, targets.shape.above, targets.postings
    touched = scratch.touched[attribute]
    for block in touched[: scratch.touched_counts[attribute]]:  # by the source before
        store(products, block * LANES, spread(0.0))
        place = above[block]
        while place >= 0 and products[place]:
            products[place], place = 0.0, above[place // LANES]

    # Several probes of one attribute are added together, which bounds each of them.
    common = count = 0
    for probe in range(slot.probe, slot.probe + slot.probes * slot.width, slot.width):
        if np.isnan(source[probe]):
            continue
        bag = int(source[probe])
        for entry in range(sources.bags.starts[bag], sources.bags.starts[bag + 1]):
            term, weight = sources.bags.terms[entry], sources.bags.weights[entry]
            if targets.term_columns[term] >= 0:
                scratch.common_columns[attribute, common] = targets.term_columns[term] * len(products)
                scratch.common_weights[attribute, common] = weight * targets.term_steps[term]
                common += 1
            for posting in range(np.uint64(postings.starts[term]), np.uint64(postings.starts[term + rare])):
                target = np.uint32(postings.columns[posting])  # unsigned, so that Numba checks for no negative index
                products[target] += weight * postings.values[posting]
                leaf = target // np.uint32(LANES)
                touched[np.uint64(count)] = leaf
                count += 1 - scratch.is_touched[leaf]
                scratch.is_touched[leaf] = 1
    scratch.common_counts[attribute], scratch.touched_counts[attribute] = common, count

    for block in touched[:count]:
        scratch.is_touched[block] = 0
        lanes = load(products, block * LANES) + common_product(targets, scratch, attribute, block)
        store(products, block * LANES, lanes)
        most, place = greatest(lanes), above[block]
        while place >= 0:
            products[place], place = max(products[place], most), above[place // LANES]


@inlined
def mark(targets: Targets, sources: Sources, scratch: Scratch, source: np.ndarray, wholly: bool) -> None:
    """Unless `wholly`, only the common terms count, which is enough to tell like sources."""
    places = len(targets.shape.sizes) * LANES
    for slot in targets.slots[targets.tight :]:
        if slot.form == OVERLAP or slot.form == SEQUENCES:
            products = scratch.products[slot.products * places : (slot.products + 1) * places]
            _sparse(targets, sources, scratch, products, slot, source, wholly)
