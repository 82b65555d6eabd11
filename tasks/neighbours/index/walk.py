"""Branch-and-bound search for each source's k nearest targets: depth first, with the nearest child first."""

import numpy as np

from nearkin.tasks.common.compiled import inlined, kernel
from nearkin.tasks.neighbours.index import nearest
from nearkin.tasks.neighbours.index.arrays import Loose, Metric, Scratch, Sources, Targets
from nearkin.tasks.neighbours.index.bounds import block_at, low
from nearkin.tasks.neighbours.index.lanes import first_bit, least, load, store, where
from nearkin.tasks.neighbours.index.layout import LANES
from nearkin.tasks.neighbours.index.products import mark
from nearkin.tasks.neighbours.index.total import totals, weights_of

SWEEP_COST = 12
"""A sweep (see products.py) takes about as long as a visit to one in this many blocks."""
RETRY = 16
"""After a source that needed a sweep, the next ones begin with it, but one in this many tries to do without."""


@inlined
def _is_excluded(sources: Sources, source: int, row: int) -> bool:
    start, stop = sources.excluded_starts[source], sources.excluded_starts[source + 1]
    while start < stop:
        middle = (start + stop) // 2
        if sources.excluded[middle] == row:
            return True
        start, stop = (middle + 1, stop) if sources.excluded[middle] < row else (start, middle)
    return False


@inlined
def _next_block(targets: Targets, scratch: Scratch, cut: nearest.Cut, level: int) -> tuple[int, int]:
    """The nearest child that is still worth a visit, at this level or one above, and its parent's level."""
    while level >= 0:
        bounds, rows = load(scratch.waiting, level * LANES), low(targets, block_at(targets, scratch.path[level]), 0)
        alive = nearest.promising(cut, bounds, rows)
        if alive:
            # Among equal bounds the least row goes first, since it wins ties.
            order = where(alive, bounds + (bounds * 1e-15 + 1e-200) * rows, np.inf)
            lane = first_bit(order <= least(order))
            store(scratch.waiting, level * LANES, where(1 << lane, np.nan, bounds))
            return targets.shape.children[scratch.path[level] * LANES + lane], level
        level -= 1
    return 0, level


@kernel
def walk(
    targets: Targets,
    sources: Sources,
    scratch: Scratch,
    metric: Metric,
    batch: np.ndarray,
    start: int,
    counts: np.ndarray,
    out: np.ndarray,
    loose: Loose,
) -> int:
    """Writes the shortlists of `batch[start:]` to `out`, and their lengths to `counts`, until `out` is full.

    Returns how far it got. With an empty `out`, it only writes each source's first leaf to `counts`.
    """
    written, locating, swept = 0, len(out) == 0, False
    for i in range(start, len(batch)):
        source = sources.probes[batch[i]]
        weights = weights_of(targets, metric, source)
        counts[i] = 0
        if not weights[1]:
            continue
        scratch.in_batch[0] = i
        if len(sources.sketch):
            scratch.sketch[0], scratch.sketch[1] = sources.sketch[batch[i], 0], sources.sketch[batch[i], 1]
        swept &= i % RETRY != 0
        nearest.reset(metric, scratch)
        cut, doubts, number, level = nearest.cut_of(metric, scratch), 0, 0, -1
        visits, patience = 0, -1 if swept or locating else len(targets.shape.sizes) // SWEEP_COST
        while not sources.stop[0]:
            if loose is not None and (visits == 0 or visits == patience):
                swept |= visits == patience
                mark(targets, sources, scratch, source, not locating, swept)
            block, visits = block_at(targets, number), visits + 1
            distances, alive = totals(targets, sources, scratch, metric, block, source, weights, cut, loose)
            if alive and number < targets.shape.nodes:
                level += 1
                scratch.path[level] = number
                store(scratch.waiting, level * LANES, where(alive, distances, np.nan))
            elif alive:
                while alive:  # nearest first, which spares the heap most of the others
                    distance = least(where(alive, distances, np.inf))
                    lane = first_bit(alive & (distances <= distance))
                    alive ^= 1 << lane
                    row = targets.cells[block.low + lane]
                    if not _is_excluded(sources, batch[i], targets.rows[int(row)]):
                        doubts = nearest.offer(metric, scratch, distance, row, doubts)
                        cut = nearest.cut_of(metric, scratch)
                        alive &= distances <= cut.limit
            number, level = _next_block(targets, scratch, cut, level)
            if level < 0 or (locating and number >= targets.shape.nodes):
                break
        if locating:
            counts[i] = targets.shape.firsts[number]
            continue
        if written + len(scratch.keys) + doubts > len(out):
            return i
        counts[i] = nearest.write(scratch, doubts, targets.rows, out[written:])
        written += counts[i]
    return len(batch)
