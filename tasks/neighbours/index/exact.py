"""One attribute's distance to one target, for the forms whose bound falls short of it."""

import numpy as np

from nearkin.tasks.common.compiled import inlined, kernel
from nearkin.tasks.neighbours.index.arrays import Scratch, Sources, Targets
from nearkin.tasks.neighbours.index.layout import AVOID, DIRECTIONS, LANES, POINTS, SEQUENCES, Bags, Slot


@inlined
def _angle(cells: np.ndarray, cell: int, source: np.ndarray, probe: int) -> float:
    apart = together = 0.0
    for axis in range(3):
        apart += (source[probe + axis] - cells[cell + axis * LANES]) ** 2
        together += (source[probe + axis] + cells[cell + axis * LANES]) ** 2
    return 2 * np.arctan2(np.sqrt(apart), np.sqrt(together))


@inlined
def _sparse_product(own: Bags, bag: int, other: Bags, other_bag: int) -> float:
    i, j, product = own.starts[bag], other.starts[other_bag], 0.0
    while i < own.starts[bag + 1] and j < other.starts[other_bag + 1]:
        term, other_term = own.terms[i], other.terms[j]
        product += own.weights[i] * other.weights[j] * (term == other_term)
        i, j = i + (term <= other_term), j + (other_term <= term)
    return product


@kernel(fastmath={"reassoc", "contract"})
def _dense_product(own: np.ndarray, other: np.ndarray) -> float:
    product = 0.0
    for i in range(len(own)):
        product += own[i] * other[i]
    return product


@kernel
def _edits(own: np.ndarray, other: np.ndarray, letters: np.ndarray, carries: np.ndarray) -> int:
    """Myers's bit-parallel edit distance, 64 codes of `own` at a time. `letters` is all 0 before and after."""
    for j in range(len(other)):
        carries[j] = 1
    for start in range(0, len(own), 64):
        part = own[start : start + 64]
        for i in range(len(part)):
            letters[part[i]] |= 1 << i
        rises, falls, top = -1, 0, len(part) - 1
        for j in range(len(other)):
            matches, carry = letters[other[j]], carries[j]
            vertical, matches = matches | falls, matches | (carry < 0)
            horizontal = ((np.int64(np.uint64(matches & rises) + np.uint64(rises))) ^ rises) | matches
            ups, downs = falls | ~(horizontal | rises), rises & horizontal
            carries[j] = (ups >> top & 1) - (downs >> top & 1)
            ups, downs = ups << 1 | (carry > 0), downs << 1 | (carry < 0)
            rises, falls = downs | ~(vertical | ups), ups & vertical
        for code in part:
            letters[code] = 0
    edits = len(own)
    for j in range(len(other)):
        edits += carries[j]
    return edits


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
        cosine = _dense_product(sources.numbers[own : own + slot.length], targets.numbers[other : other + slot.length])
        return max(0.0, (1 - cosine) / 2)
    if slot.form == SEQUENCES:
        own, other = int(source[probe + 2]), slot.first + row
        word = sources.bags.terms[sources.bags.starts[own] : sources.bags.starts[own + 1]]
        other_word = targets.bags.terms[targets.bags.starts[other] : targets.bags.starts[other + 1]]
        return _edits(word, other_word, scratch.letters, scratch.carries) / max(len(word), len(other_word))
    product = _sparse_product(sources.bags, int(source[probe]), targets.bags, slot.first + row)
    if slot.form == AVOID:
        return 1.0 if product else 0.0
    divisor = slot.source * source[probe + 1] + slot.target * targets.cells[column] + slot.product * product
    return max(0.0, 1 - product / divisor)
