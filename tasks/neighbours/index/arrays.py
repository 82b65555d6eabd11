"""What the compiled search is handed."""

import sys
from typing import Literal, NamedTuple

import numpy as np

from nearkin.tasks.common.inverted import Sparse
from nearkin.tasks.neighbours.index.layout import AVOID, LANES, OVERLAP, SEQUENCES, TILE, Bags, Shape, aligned

Loose = Literal[True] | None
"""Whether any form's bound falls short of its distance. Given None, Numba compiles none of the code for those."""


class Metric(NamedTuple):
    power: float
    """The search compares distances raised to this power. It is 1 for supremum."""
    supremum: bool
    normalise: bool
    farthest: float
    """In billionths."""
    margin: float = 0.0
    relative_margin: float = 0.0
    """The search's and SQL's distances differ by less than margin + relative_margin × distance."""


class Targets(NamedTuple):
    shape: Shape
    cells: np.ndarray
    cell_stride: int
    words: np.ndarray
    word_stride: int
    numbers: np.ndarray
    floats: np.ndarray
    bags: Bags
    common: np.ndarray
    """For each common term and place, the greatest weight, in whole steps and rounded up."""
    term_columns: np.ndarray
    """Each term's column in `common`, or −1 for a rare one."""
    term_steps: np.ndarray
    postings: Sparse
    """For each rare term, the places of the targets that have it, and its weights there in whole steps."""
    rows: np.ndarray
    """Each target's row in the whole table."""
    slots: np.ndarray
    packs: np.ndarray
    """The plain bits again, with those of one word and one weight as one. A probe is their bits and their number."""
    plain_bits: int = 0
    plain: int = 0
    tight: int = 0
    """Where these slots end: plain bits, plain lines, and the others whose bound is exact in a leaf."""
    spelled: bool = False
    """Whether any attribute is SEQUENCES, with no bound worked out ahead."""
    sweepable: bool = False


class Excluded(NamedTuple):
    """For each source, the rows that it may not list, in order."""

    starts: np.ndarray
    rows: np.ndarray


class Sources(NamedTuple):
    probes: np.ndarray
    """A row for each source. Just before an attribute's probes stand the statuses that leave it out."""
    numbers: np.ndarray
    floats: np.ndarray
    bags: Bags
    excluded: Excluded
    sketch: np.ndarray
    """Empty, unless the last bound that is worked out ahead is a sketch of the plain lines."""
    stop: np.ndarray
    """One number, which another thread sets to end the search."""


class Heap(NamedTuple):
    """The nearest so far, the farthest of them first."""

    keys: np.ndarray
    rows: np.ndarray
    doubts: np.ndarray
    """The row, least key and greatest key of each target whose distance may round either way."""


def heap_for(k: int, targets: int) -> Heap:
    return Heap(aligned((k,), np.float64), aligned((k,), np.float64), np.empty((targets, 3)))


class Scratch(NamedTuple):
    """One thread's working space."""

    heap: Heap
    waiting: np.ndarray
    """For each place in an opened block, its bound, or NaN once it has been followed."""
    rivals: np.ndarray
    """For each block on the path, the bound above which a lane elsewhere comes first."""
    opened: np.ndarray
    searches: np.ndarray
    """The number of the present search. A block is open if `opened` has that number."""
    lanes: np.ndarray
    products: np.ndarray
    """For each attribute that has them and each place: the source's product with it, or the most below it."""
    product_units: np.ndarray
    touched: np.ndarray
    """The blocks with products, each before its parent. A node may come once for each level below it."""
    touched_counts: np.ndarray
    """−1 for all."""
    is_touched: np.ndarray
    common_counts: np.ndarray
    common_columns: np.ndarray
    common_factors: np.ndarray
    term_weights: np.ndarray
    scattered: np.ndarray
    """For each attribute, one more than the number of the source's bag that is in `term_weights`."""
    ahead: np.ndarray
    """For each bound that is worked out ahead, each source of a batch and each place: see ahead.py."""
    in_batch: np.ndarray
    """The source that is being searched."""
    sketch: np.ndarray
    """Its row of `Sources.sketch`."""
    letters: np.ndarray
    carries: np.ndarray


def scratch_for(targets: Targets, k: int, batch: int, ahead: int) -> Scratch:
    shape, forms = targets.shape, targets.slots["form"].tolist()
    blocks, sparse = len(shape.sizes), sum(form in (OVERLAP, AVOID) for form in forms)
    common = sparse, len(targets.common) // (blocks * LANES) * int(targets.slots["probes"].max())
    sketch = aligned((2,), np.float64)
    sketch[:] = np.nan
    return Scratch(
        heap=heap_for(k, len(targets.rows)),
        waiting=aligned((blocks * LANES,), np.float64),
        rivals=np.full(blocks, np.inf),
        opened=aligned((blocks,), np.int64),
        searches=aligned((1,), np.int64),
        lanes=aligned((LANES,), np.float64),
        products=aligned((sparse, blocks * LANES), np.uint16),
        product_units=aligned((sparse,), np.float64),
        touched=aligned((sparse, blocks + shape.nodes * shape.levels), np.int32),
        touched_counts=aligned((sparse,), np.int64),
        is_touched=aligned((blocks,), np.uint8),
        common_counts=aligned((sparse,), np.int64),
        common_columns=aligned(common, np.int64),
        common_factors=aligned(common, np.uint16),
        term_weights=aligned((len(targets.term_columns),), np.float64),
        scattered=aligned((sparse,), np.int64),
        ahead=aligned((ahead, -(-batch // TILE) * TILE, blocks * LANES), np.uint16),
        in_batch=aligned((1,), np.int64),
        sketch=sketch,
        letters=np.zeros(sys.maxunicode + 1 if SEQUENCES in forms else 0, np.int64),
        carries=aligned((np.diff(targets.bags.starts).max() if SEQUENCES in forms else 0,), np.int64),
    )
