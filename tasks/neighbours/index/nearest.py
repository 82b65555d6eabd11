"""A heap of the k nearest targets so far, in the order that SQL will give them: by rounded distance, then by row.

A key is a distance in billionths. Where a distance is within the margin of rounding the other way, the heap takes the
greater key and the target is noted as a doubt, to be shortlisted if its lesser key would have got it in.
"""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.common.rounding import BILLION, HALF
from nearkin.tasks.neighbours.index.arrays import Excluded, Heap, Metric
from nearkin.tasks.neighbours.index.lanes import Lanes, load

NO_ROW = 2.0**40


class Cut(NamedTuple):
    """What it takes to get in. Distances here are raised to the metric's power."""

    tie: float
    """A distance below this may beat the farthest."""
    limit: float
    """One up to this may tie with it..."""
    row: float
    """...and then gets in with a row below this."""


@inlined
def _raised(metric: Metric, distance: float) -> float:
    if metric.power == 2:
        return distance * abs(distance)
    return distance if metric.power == 1 or distance < 0 else distance**metric.power


@inlined
def cut_of(metric: Metric, heap: Heap) -> Cut:
    step = 1 / BILLION
    start = (heap.keys[0] - HALF) * step * (1 + 1e-15 + metric.relative_margin) + metric.margin
    return Cut(_raised(metric, start), _raised(metric, start + step), heap.rows[0])


@inlined
def promising(cut: Cut, distances: Lanes, cells: np.ndarray, rows: int) -> int:
    """The lanes that may get in. Their rows start at `cells[rows]`, and are read only to settle a tie."""
    nearer, within = distances < cut.tie, distances <= cut.limit
    return nearer if nearer == within else nearer | (within & (load(cells, rows) < cut.row))


@inlined
def _before(key: float, row: float, other_key: float, other_row: float) -> bool:
    return (key < other_key) | ((key == other_key) & (row < other_row))


@inlined
def is_excluded(excluded: Excluded, source: int, row: int) -> bool:
    start, stop = excluded.starts[source], excluded.starts[source + 1]
    while start < stop:
        middle = (start + stop) // 2
        if excluded.rows[middle] == row:
            return True
        start, stop = (middle + 1, stop) if excluded.rows[middle] < row else (start, middle)
    return False


@inlined
def reset(metric: Metric, heap: Heap) -> None:
    for i in range(len(heap.keys)):
        heap.keys[i], heap.rows[i] = metric.farthest, NO_ROW


@inlined
def offer(metric: Metric, heap: Heap, raised: float, row: float, doubts: int) -> int:
    """Puts a target in the heap if it beats the farthest. Returns the number of doubts."""
    keys, rows = heap.keys, heap.rows
    distance = np.sqrt(raised) if metric.power == 2 else raised if metric.power == 1 else raised ** (1 / metric.power)
    margin = metric.margin + metric.relative_margin * distance
    least_key, key = np.floor((distance - margin) * BILLION + HALF), np.floor((distance + margin) * BILLION + HALF)
    if least_key < key:
        heap.doubts[doubts, 0], heap.doubts[doubts, 1], heap.doubts[doubts, 2] = row, least_key, key
        doubts += 1
    if _before(key, row, keys[0], rows[0]):
        place, child = 0, 1
        while child < len(keys):
            other = min(child + 1, len(keys) - 1)
            child = other if _before(keys[child], rows[child], keys[other], rows[other]) else child
            if _before(keys[child], rows[child], key, row):
                break
            keys[place], rows[place] = keys[child], rows[child]
            place, child = child, 2 * child + 1
        keys[place], rows[place] = key, row
    return doubts


@inlined
def write(heap: Heap, doubts: int, whole_rows: np.ndarray, out: np.ndarray) -> int:
    """Writes the shortlist, and returns its length."""
    count, last_key, last_row = 0, heap.keys[0], heap.rows[0]
    for row in heap.rows:
        if row != NO_ROW:
            out[count] = whole_rows[int(row)]
            count += 1
    for i in range(doubts):
        row, least_key, key = heap.doubts[i, 0], heap.doubts[i, 1], heap.doubts[i, 2]
        if _before(least_key, row, last_key, last_row) and _before(last_key, last_row, key, row):
            out[count] = whole_rows[int(row)]
            count += 1
    return count
