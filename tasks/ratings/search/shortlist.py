"""Finds each source's k nearest targets with the compiled search over an inverted index. This imports Numba."""

import sys

import numpy as np

from nearkin.tasks.common.inverted import Sparse
from nearkin.tasks.common.sparse import Csr, narrowed
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.ratings.search.accumulation import Accumulator
from nearkin.tasks.ratings.search.comparison import Comparison
from nearkin.tasks.ratings.search.nearest import Crowd, NearestTargets, TargetIndex, nearest
from nearkin.tasks.ratings.search.sums import FORMULAS, MOMENTS, PRODUCTS, Rule

# Rows differ widely in cost, so each thread takes several pieces in turn.
PIECES_PER_THREAD = 8
# Skipping through a crowd pays only where its runs are this long on average.
SHORTEST_RUNS = 2


def _sparse(rows: Csr, columns: type, values: type) -> Sparse:
    return Sparse(rows.indptr.astype(np.int64), rows.indices.astype(columns), np.array(rows.data, values))


def _crowd(postings: Sparse, comparison: Comparison) -> Crowd:
    if comparison.min_overlap == 1 and len(postings.columns):
        feature = int(np.diff(postings.starts).argmax())
        targets, values = (part[slice(*postings.starts[feature : feature + 2])] for part in postings[1:])
        norms = comparison.target_norms[targets] * (comparison.sums == ("xy",))
        order = np.lexsort((norms, values))
        differs = (values[order][1:] != values[order][:-1]) | (norms[order][1:] != norms[order][:-1])
        ends = np.append(np.flatnonzero(differs) + 1, len(order))
        if len(order) >= SHORTEST_RUNS * len(ends):
            return Crowd(feature, targets[order], values[order], ends.repeat(np.diff(ends, prepend=0)))
    return Crowd(-1, postings.columns[:0], postings.values[:0], postings.starts[:0])


class InvertedSearch:
    def __init__(self, comparison: Comparison, threads: int) -> None:
        self.comparison, self.threads = comparison, threads
        sources, postings, norms = comparison.sources, comparison.postings, comparison.target_norms
        self.values = np.promote_types(narrowed(sources).dtype, narrowed(postings).dtype).type
        columns = np.uint16 if len(norms) <= 2**16 else np.uint32
        scales = np.divide(1, np.sqrt(norms), out=np.zeros(len(norms)), where=norms > 0)
        inverted = _sparse(postings, columns, self.values)
        self.index = TargetIndex(inverted, norms, scales, _crowd(inverted, comparison))
        width = MOMENTS if comparison.formula == "pearson" else 1 + len(comparison.sums)
        self.rule = Rule(FORMULAS.index(comparison.formula), width, comparison.min_overlap, comparison.shrinkage)
        self.sums: type = np.float64
        if self.values is np.int8:
            largest = max(
                max(-int(part.min(initial=0)), int(part.max(initial=0))) for part in (sources.data, postings.data)
            )
            if np.diff(sources.indptr).max(initial=0) * (2 * float(largest)) ** 2 < 2**31:
                self.sums = np.int32

    def shortlist(self, codes: np.ndarray) -> dict[str, np.ndarray]:
        """The columns of a table with a row for each of the sources' nearest targets, and their sums."""
        pieces = np.array_split(codes, max(1, min(len(codes) // 64, self.threads * PIECES_PER_THREAD)))
        parts = in_parallel(self._piece, pieces, self.threads)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _piece(self, codes: np.ndarray) -> dict[str, np.ndarray]:
        comparison, width = self.comparison, self.rule.width
        targets, k, norms = len(comparison.target_norms), comparison.length, comparison.source_norms[codes]
        sums: np.ndarray = np.zeros(targets * width, self.sums)
        packs = self.sums is np.int32 and width == PRODUCTS and sys.byteorder == "little"
        packed = sums.view(np.int64) if packs else np.zeros(0, np.int64)
        memory = Accumulator(sums, packed, np.zeros(targets, bool), np.empty(targets + 1, np.int32), np.empty(k))
        room = len(codes) * k
        counts, listed_targets, ranks = (np.empty(size, np.int32) for size in (len(codes), room, room))
        found = NearestTargets(counts, listed_targets, ranks, np.empty((width, room)))
        sources = _sparse(comparison.sources[codes], np.uint32, self.values)
        barred = _sparse(comparison.barred[codes], np.uint32, bool)
        nearest(sources, norms, barred, self.index, self.rule, memory, found)

        listed = slice(found.counts.sum())
        pairs = {"source": codes.repeat(found.counts), "target": found.targets[listed], "rank": found.ranks[listed]}
        if "xy" in comparison.sums:
            pairs |= {"xx": norms.repeat(found.counts), "yy": comparison.target_norms[pairs["target"]]}
        return pairs | dict(zip(("n", *comparison.sums), found.sums[:, listed], strict=False))
