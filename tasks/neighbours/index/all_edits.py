"""The bound of edits.py, worked out ahead. A row holds 65,535 less the edits.

For a few leaves at a time, a table says where each class of letters stands in each target. All of the batch's sources
then go through that table, in the narrowest integers that hold those targets.
"""

from dataclasses import dataclass

import numpy as np

from nearkin.tasks.common.compiled import inlined, kernel
from nearkin.tasks.neighbours.index.ahead import fill_nodes, keep
from nearkin.tasks.neighbours.index.arrays import Sources, Targets
from nearkin.tasks.neighbours.index.bounds import block_at, low
from nearkin.tasks.neighbours.index.edits import Column, first_column, last_row, letters_of, next_column
from nearkin.tasks.neighbours.index.lanes import load, store
from nearkin.tasks.neighbours.index.layout import CLASS_BITS, LANES, Bags, Slot, aligned

LEAVES = 4
"""At a time. Each of Myers's steps waits for the one before it, so one leaf would leave the processor half idle."""


@dataclass
class AllEdits:
    targets: Targets
    sources: Sources
    slot: Slot

    def fill(self, batch: np.ndarray, rows: np.ndarray, stop: np.ndarray) -> None:
        bags = np.nan_to_num(self.sources.probes[batch, self.slot["probe"]], nan=-1).astype(np.int64)
        lengths = np.where(bags < 0, -1, self.sources.bags.starts[bags + 1] - self.sources.bags.starts[bags])
        # The processor foresees the end of a loop that is as long as the last one.
        order = np.argsort(lengths)[np.count_nonzero(bags < 0) :]
        tables = tuple(aligned((2**CLASS_BITS * LEAVES * LANES,), kind) for kind in (np.uint16, np.uint32, np.uint64))
        _all_edits(self.targets, self.slot, self.sources.bags, bags, order, tables, rows, stop)


@inlined
def _leaf(targets: Targets, slot: Slot, number: int) -> tuple[int, int]:
    """Its number, or that of the last leaf, and where its letters start."""
    block = block_at(targets, min(number, len(targets.shape.sizes) - 1))
    return block.number, block.words + slot.word * LANES


@inlined
def _keep(targets: Targets, leaf: tuple[int, int], row: np.ndarray, column: Column, columns: int, kind: type) -> None:
    keep(targets.shape, row, leaf[0], last_row(targets.words, leaf[1], column, columns, kind) ^ -1)


@inlined
def _some_leaves(
    targets: Targets,
    slot: Slot,
    first: int,
    sources: tuple[Bags, np.ndarray, np.ndarray],
    table: np.ndarray,
    rows: np.ndarray,
    kind: type,
) -> None:
    for i in range(LEAVES):
        start = _leaf(targets, slot, first + i)[1]
        for own in range(2**CLASS_BITS):
            store(table, (own * LEAVES + i) * LANES, letters_of(targets.words, start, own, kind))
    pool, bags, order = sources
    for source in order:
        classes, row = pool.weights[pool.starts[bags[source]] : pool.starts[bags[source] + 1]], rows[source]
        a = b = c = d = first_column(load(table, 0))
        for i in range(len(classes)):
            at = int(classes[i]) * LEAVES * LANES
            a, b = next_column(a, load(table, at)), next_column(b, load(table, at + LANES))
            c, d = next_column(c, load(table, at + 2 * LANES)), next_column(d, load(table, at + 3 * LANES))
        _keep(targets, _leaf(targets, slot, first), row, a, len(classes), kind)
        _keep(targets, _leaf(targets, slot, first + 1), row, b, len(classes), kind)
        _keep(targets, _leaf(targets, slot, first + 2), row, c, len(classes), kind)
        _keep(targets, _leaf(targets, slot, first + 3), row, d, len(classes), kind)


@kernel
def _all_edits(
    targets: Targets,
    slot: Slot,
    pool: Bags,
    bags: np.ndarray,
    order: np.ndarray,
    tables: tuple[np.ndarray, ...],
    rows: np.ndarray,
    stop: np.ndarray,
) -> None:
    """`bags` has each source's bag in `pool`, and `order` the sources that are not blank."""
    shape, sources = targets.shape, (pool, bags, order)
    for first in range(shape.nodes, len(shape.sizes), LEAVES):
        over_16 = over_32 = 0
        for leaf in range(first, min(first + LEAVES, len(shape.sizes))):
            lengths = low(targets, block_at(targets, leaf), slot.column)
            over_16, over_32 = over_16 | (lengths > 16), over_32 | (lengths > 32)
        if stop[0]:
            return
        if over_32:
            _some_leaves(targets, slot, first, sources, tables[2], rows, np.uint64)
        elif over_16:
            _some_leaves(targets, slot, first, sources, tables[1], rows, np.uint32)
        else:
            _some_leaves(targets, slot, first, sources, tables[0], rows, np.uint16)
    for source in order:
        fill_nodes(shape, rows[source])
