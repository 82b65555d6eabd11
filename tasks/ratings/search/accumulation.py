"""Adds up one source's sums with all the targets, over an inverted index."""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.common.inverted import Sparse
from nearkin.tasks.ratings.search.sums import DIFFERENCES, MOMENTS, PRODUCTS, Rule, add


class Accumulator(NamedTuple):
    """One thread's working memory. `sums` and `seen` are all zero between sources."""

    sums: np.ndarray
    packed: np.ndarray
    """Where a pair's sums are two 32-bit integers, the same memory as 64-bit ones. Otherwise empty."""
    seen: np.ndarray
    touched: np.ndarray
    distances: np.ndarray


@inlined
def _span(rows: Sparse, row: int) -> tuple[np.uint64, np.uint64]:
    # Unsigned places spare each look-up the test for a negative index.
    return np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])


@inlined
def touch(memory: Accumulator, touched: int, target: int) -> int:
    memory.touched[touched] = target
    touched += not memory.seen[target]
    memory.seen[target] = True
    return touched


@inlined
def _add_postings(postings: Sparse, feature: int, x: float, sums: np.ndarray, width: int) -> None:
    start, stop = _span(postings, feature)
    for entry in range(start, stop):
        add(sums, postings.columns[entry], width, x, postings.values[entry])


@inlined
def _add_postings_packed(postings: Sparse, feature: int, x: int, packed: np.ndarray) -> None:
    """As `_add_postings`, with one addition for both sums: n is the low half and Σxy the high half."""
    start, stop = _span(postings, feature)
    high = np.int64(x) << 32
    for entry in range(start, stop):
        packed[postings.columns[entry]] += high * np.int64(postings.values[entry]) + 1


@inlined
def _probe(postings: Sparse, feature: int, x: float, memory: Accumulator, touched: int, width: int) -> None:
    """As `_add_postings`, for the touched targets alone."""
    start, stop = postings.starts[feature], postings.starts[feature + 1]
    for place in range(touched):
        target = memory.touched[place]
        # A target stands no further in than its own number, nor further from the end than the last target is.
        low, high = max(start, stop - (len(memory.seen) - target)), min(stop - 1, start + target)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if postings.columns[middle] < target else (low, middle)
        if postings.columns[low] == target:
            add(memory.sums, target, width, x, postings.values[low])


@inlined
def accumulate(sources: Sparse, source: int, postings: Sparse, crowded: int, rule: Rule, memory: Accumulator) -> int:
    """Fills the sums. Returns how many targets it touched, or −1 where that is too many to be worth listing."""
    start, stop = _span(sources, source)
    work, longest, hub = 0, 0, np.int64(-1)
    for entry in range(start, stop):
        feature = np.int64(sources.columns[entry])
        length = postings.starts[feature + 1] - postings.starts[feature]
        work += length
        if length > longest:
            longest, hub = length, feature
    # A pair that must share two features shares one besides the commonest, so that one need not be walked.
    # Where one is enough, the crowded feature's other targets are looked at later.
    if (rule.min_overlap > 1 or hub == crowded) and longest > 4 * (work - longest):
        work -= longest
    else:
        hub = np.int64(-1)

    touched = -1
    if hub >= 0 or 4 * work < len(memory.seen):
        touched = 0
        for entry in range(start, stop):
            if sources.columns[entry] != hub:
                first, last = _span(postings, sources.columns[entry])
                for posting in range(first, last):
                    touched = touch(memory, touched, postings.columns[posting])

    for entry in range(start, stop):
        feature, x = np.int64(sources.columns[entry]), sources.values[entry]
        if feature == hub:
            _probe(postings, feature, x, memory, touched, rule.width)
        elif len(memory.packed):
            _add_postings_packed(postings, feature, x, memory.packed)
        # Each call has a constant width, and so compiles to a loop with no branch in it.
        elif rule.width == PRODUCTS:
            _add_postings(postings, feature, x, memory.sums, PRODUCTS)
        elif rule.width == DIFFERENCES:
            _add_postings(postings, feature, x, memory.sums, DIFFERENCES)
        else:
            _add_postings(postings, feature, x, memory.sums, MOMENTS)
    return touched
