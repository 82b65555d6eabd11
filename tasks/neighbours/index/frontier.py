"""The lanes that a search has bounded but not yet followed, and which of them comes next.

Each opened block keeps its lanes' bounds. A best-first search leaves a block as soon as a lane elsewhere is nearer, and
writes the block's least remaining bound into its parent's lane, so that it can come back. A depth-first search stays
until nothing is left, which visits more blocks but takes less time for each.
"""

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.neighbours.index.arrays import Scratch, Targets
from nearkin.tasks.neighbours.index.bounds import block_at
from nearkin.tasks.neighbours.index.lanes import Lanes, first_bit, least, load, store, where
from nearkin.tasks.neighbours.index.layout import ALL, LANES
from nearkin.tasks.neighbours.index.nearest import Cut, promising

SLACK = 1.1
"""A block is left only for a lane that is nearer by this factor, which spares the search much back and forth."""


@inlined
def open_block(scratch: Scratch, block: int, bounds: Lanes, alive: int) -> None:
    store(scratch.waiting, block * LANES, where(alive, bounds, np.nan))
    scratch.opened[block] = scratch.searches[0]


@inlined
def next_step(targets: Targets, scratch: Scratch, cut: Cut, block: int, best_first: bool) -> tuple[int, int]:
    """From an opened block: the block to open next with ALL, or a leaf with the lanes to score. Block −1 at the end."""
    while block >= 0:
        bounds, rows = load(scratch.waiting, block * LANES), block_at(targets, block).low
        alive = promising(cut, bounds, targets.cells, rows)
        rival = scratch.rivals[block] if best_first else np.inf
        if not (nearer := alive & (bounds <= rival) if best_first else alive):
            place = targets.shape.above[block]
            if alive:
                scratch.waiting[place] = least(where(alive, bounds, np.inf))
            block = place // LANES
        elif block >= targets.shape.nodes:
            store(scratch.waiting, block * LANES, where(nearer, np.nan, bounds))
            return block, nearer
        else:
            chosen = least(where(nearer, bounds, np.inf))
            chosen += abs(chosen) * 1e-12
            equal = nearer & (bounds <= chosen)
            if equal & (equal - 1):  # the least row goes first, since it wins ties
                order = where(equal, load(targets.cells, rows), np.inf)
                equal = order <= least(order)
            lane = first_bit(equal)
            store(scratch.waiting, block * LANES, where(1 << lane, np.nan, bounds))
            block = targets.shape.children[block * LANES + lane]
            if not best_first:
                return block, ALL
            # The chosen lane counts too, as it may have gone before one that is a hair nearer.
            others = least(where(alive ^ (1 << lane), bounds, np.inf))
            scratch.rivals[block] = max(chosen, min(rival, others * SLACK))
            if scratch.opened[block] != scratch.searches[0]:
                return block, ALL
    return -1, 0
