"""Branch-and-bound search for each source's k nearest targets.

Where a leaf's bounds are its distances, the search is depth first. Where each distance takes work of its own, it is
best first, so that few are worked out. Spellings are the exception: a node's own bound on them says too little.
"""

import numpy as np

from nearkin.tasks.common.compiled import inlined, kernel
from nearkin.tasks.neighbours.index import nearest
from nearkin.tasks.neighbours.index.arrays import Loose, Metric, Scratch, Sources, Targets
from nearkin.tasks.neighbours.index.bounds import block_at
from nearkin.tasks.neighbours.index.frontier import next_step, open_block
from nearkin.tasks.neighbours.index.lanes import Lanes, first_bit, least, where
from nearkin.tasks.neighbours.index.layout import ALL, LANES
from nearkin.tasks.neighbours.index.products import mark
from nearkin.tasks.neighbours.index.total import totals, weights_of

SWEEP_COST = 16
"""A sweep (see products.py) takes about as long as a visit to one in this many blocks."""
RETRY = 16
"""After a source that needed a sweep, the next ones begin with it, but one in this many tries to do without."""


@inlined
def _offer_all(
    targets: Targets,
    sources: Sources,
    scratch: Scratch,
    metric: Metric,
    source: int,
    first: int,
    distances: Lanes,
    alive: int,
    doubts: int,
) -> tuple[nearest.Cut, int]:
    """Offers a leaf's targets nearest first, which spares the heap most of the others. Its rows start at `first`."""
    cut = nearest.cut_of(metric, scratch.heap)
    while alive:
        distance = least(where(alive, distances, np.inf))
        lane = first_bit(alive & (distances <= distance))
        alive ^= 1 << lane
        row = targets.cells[first + lane]
        if not nearest.is_excluded(sources.excluded, source, targets.rows[int(row)]):
            doubts = nearest.offer(metric, scratch.heap, distance, row, doubts)
            cut = nearest.cut_of(metric, scratch.heap)
            alive &= distances <= cut.limit
    return cut, doubts


@kernel
def walk(
    targets: Targets,
    sources: Sources,
    scratch: Scratch,
    metric: Metric,
    loose: Loose,
    batch: np.ndarray,
    start: int,
    counts: np.ndarray,
    out: np.ndarray,
) -> int:
    """Writes the shortlists of `batch[start:]` to `out`, and their lengths to `counts`, until `out` is full.

    Returns how far it got. With an empty `out`, it only writes to `counts` a block at or near each one's first leaf.
    """
    written, locating, swept = 0, len(out) == 0, False
    best_first = loose is not None and not locating and not targets.spelled
    for i in range(start, len(batch)):
        source = sources.probes[batch[i]]
        weights = weights_of(targets, metric, source)
        counts[i] = 0
        if not weights[1] or sources.stop[0]:
            continue
        scratch.in_batch[0] = i
        if len(sources.sketch):
            scratch.sketch[0], scratch.sketch[1] = sources.sketch[batch[i], 0], sources.sketch[batch[i], 1]
        swept &= i % RETRY != 0
        may_sweep = targets.sweepable and not swept and not locating
        visits, patience = 0, len(targets.shape.sizes) // SWEEP_COST if may_sweep else -1
        cut, doubts, number, lanes = nearest.cut_of(metric, scratch.heap), 0, 0, ALL
        while number >= 0 and not sources.stop[0]:
            if visits == 0 or (loose is not None and visits == patience):  # the search starts, or starts again
                if loose is not None:
                    swept |= visits == patience
                    mark(targets, sources, scratch, source, not locating, swept)
                nearest.reset(metric, scratch.heap)
                scratch.searches[0] += 1
                cut, doubts, number, lanes = nearest.cut_of(metric, scratch.heap), 0, 0, ALL
            leaf = number >= targets.shape.nodes
            if locating and (leaf or (loose is None and targets.shape.children[number * LANES] >= targets.shape.nodes)):
                break
            block, visits = block_at(targets, number), visits + 1
            distances, alive = totals(targets, sources, scratch, metric, block, source, weights, cut, lanes, loose)
            scored = leaf and (loose is None or lanes != ALL)
            if scored and alive:
                cut, doubts = _offer_all(
                    targets, sources, scratch, metric, batch[i], block.low, distances, alive, doubts
                )
            if alive and not scored:
                open_block(scratch, number, distances, alive)
            elif lanes == ALL:
                number = targets.shape.above[number] // LANES
            number, lanes = next_step(targets, scratch, cut, number, best_first)
        if locating:
            counts[i] = max(number, 0)
            continue
        if written + len(scratch.heap.keys) + doubts > len(out):
            return i
        counts[i] = nearest.write(scratch.heap, doubts, targets.rows, out[written:])
        written += counts[i]
    return len(batch)
