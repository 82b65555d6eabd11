"""The search for a job that is one cosine of a few terms, such as titles by their words. It needs no tree.

Terms are taken from the rarest to the commonest, so a target is met at the rarest term that it shares with the source.
Each posting knows the length of the target's commoner terms and, as a signature, roughly which they are. That bounds
the cosine by the Cauchy-Schwarz inequality, and a list is left once none of its other postings can reach the cut. This
is known as prefix filtering.

Here a bag is a unit vector, whose terms are numbered by their rank, from the rarest, and stand in that order.
"""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.compiled import inlined, kernel
from nearkin.tasks.neighbours.index import nearest
from nearkin.tasks.neighbours.index.arrays import Excluded, Heap, Metric
from nearkin.tasks.neighbours.index.layout import Bags

ENTRY = np.dtype(
    [
        ("weight", np.float64),
        ("signature", np.uint64),  # a bit for each of the vector's later terms
        ("rest", np.float32),  # the length of those, rounded up
        ("reach", np.float32),  # the same with this term's own weight
        ("row", np.uint32),
        ("place", np.uint32),  # of this entry, among those of all vectors
    ]
)
REACH_STEPS = 128
FEW_TERMS = 16
"""For a source with more terms still to come, finding which of them a signature has costs more than it saves."""


class Postings(NamedTuple):
    starts: np.ndarray
    entries: np.ndarray
    """For each rank, the targets' entries, by falling reach."""
    vectors: Bags
    strangers: np.ndarray
    """The targets that are at distance 1 where they share no term, in order."""
    rows: np.ndarray
    """Each target's row in the whole table."""


class Room(NamedTuple):
    """One thread's working space."""

    heap: Heap
    weights: np.ndarray
    """The source's, by rank."""
    seen: np.ndarray
    """For each target, the mark of the last search that worked out its cosine."""
    read: np.ndarray
    """One number: the searches so far and the postings that they read. At its start, that is a search's mark."""


@inlined
def _bit(rank: int) -> np.uint64:
    return np.uint64(1) << np.uint64(rank & 63)


@kernel
def fill_entries(vectors: Bags, entries: np.ndarray) -> None:
    for row in range(len(vectors.starts) - 1):
        square, signature = 0.0, np.uint64(0)
        for place in range(vectors.starts[row + 1] - 1, vectors.starts[row] - 1, -1):
            entry, weight = entries[place], vectors.weights[place]
            entry.weight, entry.signature, entry.row, entry.place = weight, signature, row, place
            entry.rest = np.sqrt(square) * (1 + 2.0**-22)
            square, signature = square + weight**2, signature | _bit(vectors.terms[place])
            entry.reach = np.ceil(np.sqrt(square) * REACH_STEPS - 1e-12) / REACH_STEPS


@inlined
def _shared_length(sources: Bags, start: int, stop: int, signature: np.uint64) -> float:
    """The length of those of a source's terms that are in a signature."""
    square = 0.0
    for place in range(np.uint64(start), np.uint64(stop)):
        square += sources.weights[place] ** 2 * (signature & _bit(sources.terms[place]) != 0)
    return np.sqrt(square)


@inlined
def _later_product(targets: Bags, entry: np.record, weights: np.ndarray) -> float:
    product = 0.0
    for place in range(np.uint64(entry.place + 1), np.uint64(targets.starts[entry.row + 1])):
        product += weights[np.uint32(targets.terms[place])] * targets.weights[place]
    return product


@inlined
def _least_cosine(metric: Metric, heap: Heap) -> float:
    return 1 - nearest.cut_of(metric, heap).limit - 1e-12


@kernel
def search(
    postings: Postings,
    sources: Bags,
    entries: np.ndarray,
    excluded: Excluded,
    room: Room,
    metric: Metric,
    batch: np.ndarray,
    start: int,
    counts: np.ndarray,
    out: np.ndarray,
) -> int:
    """As `walk`. `entries` are the sources' own, and `metric` has a power of 1."""
    written, heap = 0, room.heap
    for i in range(start, len(batch)):
        source = batch[i]
        first, stop = sources.starts[source], sources.starts[source + 1]
        for place in range(first, stop):
            room.weights[sources.terms[place]] = sources.weights[place]
        nearest.reset(metric, heap)
        room.read[0] += 1
        least, doubts, mark = _least_cosine(metric, heap), 0, room.read[0]
        for place in range(first, stop):
            own, rank = entries[place], sources.terms[place]
            for posting in range(np.uint64(postings.starts[rank]), np.uint64(postings.starts[rank + 1])):
                entry = postings.entries[posting]
                if np.float64(own.reach) * entry.reach < least:
                    break
                room.read[0] += 1
                cosine, shared = own.weight * entry.weight, own.signature & entry.signature
                if cosine + np.float64(own.rest) * entry.rest * (shared != 0) < least or room.seen[entry.row] == mark:
                    continue
                if shared:
                    few = stop - place <= FEW_TERMS
                    if few and cosine + _shared_length(sources, place + 1, stop, shared) * entry.rest < least:
                        continue
                    cosine += _later_product(postings.vectors, entry, room.weights)
                room.seen[entry.row] = mark
                if cosine >= least and not nearest.is_excluded(excluded, source, postings.rows[entry.row]):
                    doubts = nearest.offer(metric, heap, max(1 - cosine, 0.0), np.float64(entry.row), doubts)
                    least = _least_cosine(metric, heap)
        for place in range(first, stop):
            room.weights[sources.terms[place]] = 0.0
        for row in postings.strangers:
            cut = nearest.cut_of(metric, heap)
            if cut.limit < 1 or (cut.tie <= 1 and row > cut.row):
                break
            if room.seen[row] != mark and not nearest.is_excluded(excluded, source, postings.rows[row]):
                doubts = nearest.offer(metric, heap, 1.0, np.float64(row), doubts)
        if written + len(heap.keys) + doubts > len(out):
            return i
        counts[i] = nearest.write(heap, doubts, postings.rows, out[written:])
        written += counts[i]
    return len(batch)
