"""Builds a k-d tree over mixed attributes: splits the targets in two again and again, so that leaves hold like rows."""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.compiled import inlined, kernel
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.neighbours.index.lanes import first_bit
from nearkin.tasks.neighbours.index.layout import LANES, ONE_OF, SMOOTH, STEPS

LEAST_SHARED = 20_000
"""Rows. Fewer are not worth a second thread."""


class Guides(NamedTuple):
    values: np.ndarray
    """A row for each guide. Bits are stored as doubles."""
    kinds: np.ndarray
    gains: np.ndarray
    distances: np.ndarray
    shares: np.ndarray
    """For each guide and bit, the share of all targets that have it."""
    power: float


@inlined
def _cut_numbers(guides: Guides, guide: int, sample: np.ndarray) -> tuple[float, float]:
    """The worth of a cut at the mean, which is the bound that it gives a row to the rest, and the mean."""
    values = guides.values[guide]
    count, total, squares, origin = 0, 0.0, 0.0, np.nan
    for row in sample:
        if not np.isnan(values[row]):
            origin = origin if count else values[row]
            count, total, squares = count + 1, total + (values[row] - origin), squares + (values[row] - origin) ** 2
    if not squares > 0:
        return 0.0, 0.0
    mean, present = origin + total / count, count / len(sample)
    if guides.kinds[guide] == SMOOTH:
        deviation = np.sqrt(max(squares / count - (total / count) ** 2, 0.0)) * guides.distances[guide]
        return present**2 * (deviation / (1 + deviation)) ** guides.power, mean
    below = 0
    for row in sample:
        below += values[row] < mean
    return 2 * below * (count - below) / len(sample) ** 2 * guides.distances[guide] ** guides.power, mean


@inlined
def _cut_bits(
    guides: Guides, guide: int, bits: np.ndarray, sample: np.ndarray, rows: int, counts: np.ndarray
) -> tuple[float, int]:
    """The worth of setting apart the rows that have any of some bits, and those bits."""
    seen = 0
    for row in sample:
        word = bits[guide, row]
        seen |= word
        while word:
            counts[first_bit(word)] += 1
            word &= word - 1
    chosen, taken, size, share = 0, 0, len(sample), 0.0
    while seen:
        bit = first_bit(seen)
        seen &= seen - 1
        count, counts[bit] = counts[bit], 0
        share += guides.shares[guide, bit]
        if abs(2 * count - size) < abs(2 * taken - size):
            chosen, taken = 1 << bit, count
        elif guides.kinds[guide] == ONE_OF and abs(2 * (taken + count) - size) < abs(2 * taken - size):
            chosen, taken = chosen | 1 << bit, taken + count
    # Splitting codes tells nothing to a source that has none of them, and a source with one gains both ways.
    # A term that sets only a few rows apart is not worth a nearly empty leaf.
    helped = 2 * share if guides.kinds[guide] == ONE_OF else min(taken, size - taken) * rows >= size * LANES * 2 // 3
    return helped * taken * (size - taken) / size**2 * guides.distances[guide], chosen


@inlined
def _halve(guides: Guides, rows: np.ndarray, spare: np.ndarray, counts: np.ndarray) -> int:
    """Parts some rows in two by the guide that is worth most on a sample of them. Returns where the second starts."""
    bits = guides.values.view(np.int64)
    sample = spare[: min(len(rows), 24 + len(rows) // 64, 512)]
    for i in range(len(sample)):
        sample[i] = rows[i * len(rows) // len(sample)]
    best, best_worth, best_mean, best_bits = -1, 0.0, 0.0, 0
    for guide in range(len(guides.kinds)):
        mean, chosen = 0.0, 0
        if guides.gains[guide] * 0.5 <= best_worth:
            continue
        if guides.kinds[guide] <= STEPS:
            worth, mean = _cut_numbers(guides, guide, sample)
        else:
            worth, chosen = _cut_bits(guides, guide, bits, sample, len(rows), counts)
        if worth * guides.gains[guide] > best_worth:
            best, best_worth, best_mean, best_bits = guide, worth * guides.gains[guide], mean, chosen
    left = right = 0
    if best >= 0:
        for row in rows:
            goes_left = bits[best, row] & best_bits != 0 if best_bits else guides.values[best, row] < best_mean
            rows[left] = spare[right] = row
            left, right = left + goes_left, right + 1 - goes_left
        for i in range(right):
            rows[left + i] = spare[i]
    # Rows that nothing tells apart stay in their order, so that a tie is settled in their first leaf.
    return left if left and right else (len(rows) + LANES) // (2 * LANES) * LANES


def split(guides: Guides, order: np.ndarray, threads: int) -> np.ndarray:
    """Reorders the rows into a binary tree. Returns its parts as (start, stop, leaves), each before its halves."""
    scratch = np.empty_like(order), np.zeros(64, np.int64)
    parts, waiting = np.empty((2, 2 * len(order) + 1, 3), np.int32)
    if threads < 2 or len(order) < LEAST_SHARED:
        return parts[: _split(guides, order, *scratch, parts, waiting, LANES)]
    _split(guides, order, *scratch, parts, waiting, len(order) - 1)
    middle = parts[1, 1]
    halves = [order[:middle], order[middle:]]
    first, second = in_parallel(lambda half: split(guides, half, (threads + 1) // 2), halves, 2)
    whole = (0, len(order), first[0, 2] + second[0, 2])
    return np.vstack([whole, first, second + np.array([middle, middle, 0])], dtype=np.int32)


@kernel
def _split(
    guides: Guides,
    order: np.ndarray,
    spare: np.ndarray,
    counts: np.ndarray,
    parts: np.ndarray,
    waiting: np.ndarray,
    leaf: int,
) -> int:
    """Halves the rows until no part has more than `leaf`. Fills `parts`, and returns their number."""
    waiting[0, 0], waiting[0, 1], depth, count = 0, len(order), 0, 0
    while depth >= 0:
        parts[count, 0], parts[count, 1] = start, stop = waiting[depth, 0], waiting[depth, 1]
        count, depth = count + 1, depth - 1
        if stop - start > leaf:
            middle = start + _halve(guides, order[start:stop], spare, counts)
            depth += 2
            waiting[depth - 1, 0], waiting[depth, 0], waiting[depth, 1] = middle, start, middle
    for part in range(count - 1, -1, -1):
        parts[part, 2] = 1
        if parts[part, 1] - parts[part, 0] > leaf:
            parts[part, 2] = parts[part + 1, 2] + parts[part + 2 * parts[part + 1, 2], 2]
    return count
