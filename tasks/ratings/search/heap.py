"""The best targets so far, with the worst of them on top. Ties go to the larger overlap, then the smaller id."""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.compiled import inlined


class Heap(NamedTuple):
    targets: np.ndarray
    distances: np.ndarray
    sums: np.ndarray
    """A target's overlap is at `sums[target * width]`."""
    width: int


@inlined
def _after(heap: Heap, place: int, target: int, distance: float) -> bool:
    """Whether the target at `place` ranks after the given one."""
    if heap.distances[place] != distance:
        return heap.distances[place] > distance
    theirs, ours = heap.sums[heap.targets[place] * heap.width], heap.sums[target * heap.width]
    return theirs < ours or (theirs == ours and heap.targets[place] > target)


@inlined
def _put(heap: Heap, place: int, target: int, distance: float) -> None:
    heap.targets[place], heap.distances[place] = target, distance


@inlined
def _replace_top(heap: Heap, size: int, target: int, distance: float) -> None:
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and _after(heap, child + 1, heap.targets[child], heap.distances[child]):
            child += 1
        if not _after(heap, child, target, distance):
            break
        _put(heap, place, heap.targets[child], heap.distances[child])
        place = child
    _put(heap, place, target, distance)


@inlined
def wants(heap: Heap, size: int, target: int, distance: float) -> bool:
    """Whether the target is among the best so far."""
    return not np.isnan(distance) and (size < len(heap.targets) or _after(heap, 0, target, distance))


@inlined
def keep(heap: Heap, size: int, target: int, distance: float) -> int:
    """Takes a target that the heap wants. Returns the new size."""
    if size == len(heap.targets):
        _replace_top(heap, size, target, distance)
        return size
    place = size
    while place and not _after(heap, (place - 1) // 2, target, distance):
        parent = (place - 1) // 2
        _put(heap, place, heap.targets[parent], heap.distances[parent])
        place = parent
    _put(heap, place, target, distance)
    return size + 1


@inlined
def sort(heap: Heap, size: int) -> None:
    """Leaves the targets in order of rank."""
    for last in range(size - 1, 0, -1):
        target, distance = heap.targets[last], heap.distances[last]
        _put(heap, last, heap.targets[0], heap.distances[0])
        _replace_top(heap, last, target, distance)
