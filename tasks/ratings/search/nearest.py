"""Each source's k nearest targets, from its sums with every target that shares a feature with it."""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.compiled import inlined, kernel
from nearkin.tasks.common.inverted import Sparse
from nearkin.tasks.ratings.search.accumulation import Accumulator, accumulate, touch
from nearkin.tasks.ratings.search.heap import Heap, keep, sort, wants
from nearkin.tasks.ratings.search.sums import COSINE, PRODUCTS, Rule, add, distance

BLOCK = 32


class Crowd(NamedTuple):
    """The targets of the commonest feature, in runs that are alike to a source that shares nothing else with them."""

    feature: int
    """−1 where no feature is worth it."""
    targets: np.ndarray
    values: np.ndarray
    ends: np.ndarray
    """For each entry, where its run ends."""


class TargetIndex(NamedTuple):
    postings: Sparse
    """For each feature, the targets that have it, in rising order."""
    norms: np.ndarray
    """Each target's Σy²."""
    scales: np.ndarray
    """1 / √Σy², or 0."""
    crowd: Crowd


class NearestTargets(NamedTuple):
    """How many targets each source has. Then, source after source, the targets from the nearest on and their sums."""

    counts: np.ndarray
    targets: np.ndarray
    ranks: np.ndarray
    sums: np.ndarray


@inlined
def _may_reach(floor: float, index: TargetIndex, sums: np.ndarray, target: np.uint64, shrinkage: float) -> bool:
    """Most pairs are well short of the cosine that they must beat, and that shows without a root or a division."""
    first = target * np.uint64(PRODUCTS)
    n = np.float64(sums[first])
    return (n > 0) & (index.scales[target] * sums[first + np.uint64(1)] * n >= floor * (n + shrinkage))


@inlined
def _select(index: TargetIndex, norm: float, rule: Rule, memory: Accumulator, touched: int, heap: Heap) -> int:
    """Puts the nearest targets on the heap, and returns how many there are."""
    sums, size, floor = memory.sums, 0, -np.inf
    count = touched if touched >= 0 else len(memory.seen)
    for start in range(0, count, BLOCK):
        if touched < 0 and rule.formula == COSINE and start + BLOCK <= count:
            # A loop with no exit runs on several targets at once.
            hopeful = False
            for place in range(BLOCK):
                hopeful |= _may_reach(floor, index, sums, np.uint64(start + place), rule.shrinkage)
            if not hopeful:
                continue
        for place in range(start, min(start + BLOCK, count)):
            target = np.uint32(memory.touched[place] if touched >= 0 else place)
            if rule.formula == COSINE and not _may_reach(floor, index, sums, np.uint64(target), rule.shrinkage):
                continue
            if sums[np.uint64(target * rule.width)] >= rule.min_overlap:
                apart = distance(sums, target, norm, index.norms[target], rule)
                if wants(heap, size, target, apart):
                    size = keep(heap, size, target, apart)
                if size == len(heap.targets):
                    floor = (1 - heap.distances[0] - 1e-8 * (1 + abs(heap.distances[0]))) * np.sqrt(norm)
    return size


@inlined
def _select_from_crowd(
    index: TargetIndex, x: float, norm: float, rule: Rule, memory: Accumulator, touched: int, heap: Heap, size: int
) -> tuple[int, int]:
    """Adds the untouched targets. A run's ids rise, so after one that is not wanted none is. Returns both counts."""
    crowd, entry = index.crowd, 0
    while entry < len(crowd.targets):
        target = crowd.targets[entry]
        if not memory.seen[target]:
            touched = touch(memory, touched, target)
            add(memory.sums, target, rule.width, x, crowd.values[entry])
            apart = distance(memory.sums, target, norm, index.norms[target], rule)
            if not wants(heap, size, target, apart):
                entry = crowd.ends[entry]
                continue
            size = keep(heap, size, target, apart)
        entry += 1
    return touched, size


@kernel
def nearest(
    sources: Sparse,
    norms: np.ndarray,
    barred: Sparse,
    index: TargetIndex,
    rule: Rule,
    memory: Accumulator,
    found: NearestTargets,
) -> None:
    sums, width, listed = memory.sums, rule.width, 0
    for source in range(len(norms)):
        touched = accumulate(sources, source, index.postings, index.crowd.feature, rule, memory)
        for entry in range(barred.starts[source], barred.starts[source + 1]):
            sums[barred.columns[entry] * width] = 0
            if touched >= 0:
                touched = touch(memory, touched, barred.columns[entry])

        heap = Heap(found.targets[listed : listed + len(memory.distances)], memory.distances, sums, width)
        size = _select(index, norms[source], rule, memory, touched, heap)
        for entry in range(sources.starts[source], sources.starts[source + 1]):
            if touched >= 0 and sources.columns[entry] == index.crowd.feature:
                x = sources.values[entry]
                touched, size = _select_from_crowd(index, x, norms[source], rule, memory, touched, heap, size)
        found.counts[source] = size
        sort(heap, size)
        for rank in range(size):
            found.ranks[listed] = rank + 1
            for term in range(width):
                found.sums[term, listed] = sums[heap.targets[rank] * width + term]
            listed += 1

        if touched < 0:
            for place in range(len(sums)):
                sums[place] = 0
        for place in range(touched):
            memory.seen[memory.touched[place]] = False
            for term in range(width):
                sums[memory.touched[place] * width + term] = 0
