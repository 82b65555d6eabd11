"""One attribute's distance to one target, for the forms whose bound falls short of it."""

import numpy as np

from nearkin.tasks.common.compiled import inlined, kernel
from nearkin.tasks.neighbours.index.arrays import Scratch, Sources, Targets
from nearkin.tasks.neighbours.index.edits import edits
from nearkin.tasks.neighbours.index.layout import AVOID, DIRECTIONS, LANES, POINTS, SEQUENCES, Bags, Slot


@inlined
def _angle(cells: np.ndarray, cell: int, source: np.ndarray, probe: int) -> float:
    """The angle between two points on the unit sphere."""
    apart = together = 0.0
    for axis in range(3):
        apart += (source[probe + axis] - cells[cell + axis * LANES]) ** 2
        together += (source[probe + axis] + cells[cell + axis * LANES]) ** 2
    return 2 * np.arctan2(np.sqrt(apart), np.sqrt(together))


@inlined
def _sparse_product(scratch: Scratch, attribute: int, own: Bags, bag: int, other: Bags, other_bag: int) -> float:
    """The dot product of two sparse vectors. The source's is scattered into a dense one, and stays there."""
    weights, before = scratch.term_weights, scratch.scattered[attribute] - 1
    if before != bag:
        for i in range(own.starts[max(before, 0)], own.starts[before + 1]):
            weights[own.terms[i]] = 0.0
        for i in range(own.starts[bag], own.starts[bag + 1]):
            weights[own.terms[i]] = own.weights[i]
        scratch.scattered[attribute] = bag + 1
    product = 0.0
    for i in range(np.uint64(other.starts[other_bag]), np.uint64(other.starts[other_bag + 1])):
        product += weights[np.uint32(other.terms[i])] * other.weights[i]
    return product


@kernel(fastmath={"reassoc", "contract"})
def _dense_product(own: np.ndarray, start: int, other: np.ndarray, other_start: int, length: int) -> float:
    product = 0.0
    for i in range(length):
        product += np.float64(own[np.uint64(start + i)]) * other[np.uint64(other_start + i)]
    return product


@inlined
def distance(
    targets: Targets, sources: Sources, scratch: Scratch, cell: int, slot: Slot, source: np.ndarray, probe: int
) -> float:
    """`cell` is the target's place in the first column of its leaf."""
    row, column = int(targets.cells[cell]), cell + slot.column * LANES
    if slot.form == POINTS:
        return min(1.0, _angle(targets.cells, column, source, probe) * slot.scale)
    if slot.form == DIRECTIONS:
        own, other = int(source[probe]), slot.first + row * slot.length
        if source[probe + 2]:
            product = _dense_product(sources.floats, own, targets.floats, other, slot.length)
        elif slot.flag:
            product = _dense_product(sources.numbers, own, targets.floats, other, slot.length)
        else:
            product = _dense_product(sources.numbers, own, targets.numbers, other, slot.length)
        return min(1.0, max(0.0, (1 - product / (source[probe + 1] * targets.cells[column])) * slot.scale))
    if slot.form == SEQUENCES:
        own, other = int(source[probe]), slot.first + row
        word = sources.bags.terms[sources.bags.starts[own] : sources.bags.starts[own + 1]]
        other_word = targets.bags.terms[targets.bags.starts[other] : targets.bags.starts[other + 1]]
        return edits(word, other_word, scratch.letters, scratch.carries) / max(len(word), len(other_word))
    product = _sparse_product(scratch, slot.products, sources.bags, int(source[probe]), targets.bags, slot.first + row)
    if slot.form == AVOID:
        return 1.0 if product else 0.0
    divisor = slot.source * source[probe + 1] + slot.target * targets.cells[column] + slot.product * product
    return max(0.0, 1 - product / divisor)
