"""What tags and text share: each value is a bag of terms, and so a sparse vector.

A feature has `terms` (the codes of those that some target has), their `weights`, and `square`: the sum of the
squared weights of all its terms.
"""

from abc import abstractmethod
from functools import cache
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.attributes import Tags, Text
from nearkin.tasks.common.arrays import encoded, from_lists, ranges, starts_of, to_lists, to_numpy, whole
from nearkin.tasks.neighbours.attributes.summed import SummedEncoder, Sums, spans
from nearkin.tasks.neighbours.index.forms import Ratio
from nearkin.tasks.neighbours.index.sets import Cosine, Overlap, Vectors

Spec = TypeVar("Spec", Tags, Text)


class BagEncoder(SummedEncoder[Spec]):
    macros = ("similarity", "bags")
    weighted = False
    """Without weights, a term counts 1 however often it occurs."""

    @abstractmethod
    def pieces(self, values: pa.Array) -> pa.Array:
        """Each value as a list of texts. Pieces repeat, so Python has few distinct ones to look at."""

    @abstractmethod
    def terms_of(self, pieces: pa.Array) -> pa.Array:
        """Each piece as a list of terms."""

    @abstractmethod
    def ratio(self) -> Ratio | None:
        """Any measure but the cosine, in the search's terms."""

    def idf(self, targets_with: np.ndarray, targets: int) -> np.ndarray:
        """Each term's inverse document frequency, from the number of targets that have it."""
        return np.ones(len(targets_with))

    def tf(self, counts: np.ndarray) -> np.ndarray:
        """The term frequencies, from the number of times that a term occurs in a value."""
        return counts

    def _count(self, values: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray, np.ndarray]:
        """The sorted terms of these values and, for each term in each row: the row, the term's place, its count."""
        starts, pieces = from_lists(self.pieces(values))
        places, texts = encoded(pieces.fill_null(""))
        firsts, found = from_lists(self.terms_of(texts))
        flat, terms = encoded(found)
        order = pc.sort_indices(terms).cast(pa.int32())
        flat, lengths = to_numpy(pc.inverse_permutation(order))[flat], np.diff(firsts)[places]
        rows = np.repeat(np.repeat(np.arange(len(values)), np.diff(starts)), lengths)
        entries = rows << 32 | flat[ranges(firsts[places], lengths)]
        entries, counts = np.unique(entries, return_counts=True)
        return terms.take(order), entries >> 32, entries & 0xFFFFFFFF, counts

    def fit(self, values: pa.Array) -> tuple[pa.Table, pa.Array]:
        terms, rows, codes, counts = self._count(values)
        # One more row holds the idf of a term that no target has.
        idf = self.idf(np.bincount(codes, minlength=len(terms) + 1), len(values))
        state = pa.table({"term": pa.concat_arrays([terms, pa.array([""])]), "idf": pa.array(idf)})
        return state, self._features(len(values), rows, codes, self.tf(counts) * idf[codes])

    def restore(self, state: pa.Table) -> None:
        self.terms, self.idfs = whole(state["term"])[:-1], to_numpy(state.column(1))
        self.codes = cache(lambda: {term: code for code, term in enumerate(self.terms.to_pylist())})
        """Made on first use, which a table against itself never has."""

    def encode(self, values: pa.Array) -> pa.Array:
        terms, rows, places, counts = self._count(values)
        known = self.codes()
        codes = np.array([known.get(term, -1) for term in terms.to_pylist()], np.int64)[places]
        return self._features(len(values), rows, codes, self.tf(counts) * self.idfs[codes])

    def _features(self, size: int, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> pa.Array:
        square = np.bincount(rows, weights**2 if self.weighted else None, size).astype(float)
        known = codes >= 0
        starts = starts_of(np.bincount(rows[known], minlength=size))
        fields = {"terms": to_lists(starts, pa.array(codes[known].astype(np.int32))), "square": pa.array(square)}
        if self.weighted:
            fields["weights"] = to_lists(starts, pa.array(weights[known]))
        return pa.StructArray.from_arrays(list(fields.values()), list(fields), mask=pa.array(square == 0))

    def formula(self, source: str, target: str) -> str:
        product = "bag_product" if self.weighted else "set_product"
        return self.formula_of_sums(f"{product}({source}, {target})", f"{source}.square", f"{target}.square")

    def sums(self, sources: pa.Array, source_rows: np.ndarray, targets: pa.Array, target_rows: np.ndarray) -> Sums:
        from nearkin.tasks.neighbours.attributes.sum_kernels import sparse_products

        sides, xy = [(sources, source_rows), (targets, target_rows)], np.empty(len(source_rows))
        terms = [spans(bags.field("terms"), rows) for bags, rows in sides]
        weights = [spans(bags.field("weights"), rows) if self.weighted else None for bags, rows in sides]
        sparse_products(*terms, *weights, xy)
        xx, yy = (to_numpy(bags.field("square").take(rows)) for bags, rows in sides)
        return xy, xx, yy

    def form(self, targets: pa.Array) -> Overlap:
        if self.spec.measure == "cosine":
            return Cosine(self.query_features(targets), len(self.terms))
        return Overlap(self.query_features(targets), len(self.terms), self.ratio(), sets=not self.weighted)

    def query_features(self, sources: pa.Array) -> Vectors:
        starts, terms = from_lists(sources.field("terms"))
        weights = to_numpy(sources.field("weights").flatten()) if self.weighted else np.ones(len(terms))
        vectors = Vectors(starts, to_numpy(terms), weights, to_numpy(sources.field("square")))
        return vectors.unit() if self.spec.measure == "cosine" else vectors
