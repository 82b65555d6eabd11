"""A search for each sparse row's k nearest rows, by one of the measures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import eye_array

from nearkin.tasks.common.sparse import Csr, lengths, pattern, row_sums, transposed, with_data

_SUMS = {"cosine": ("xy",), "jaccard": ("xy",), "pearson": ("xy", "x", "y", "xx", "yy")}


@dataclass(frozen=True)
class Comparison:
    sources: Csr
    """Sources × features."""
    postings: Csr
    """Features × targets."""
    barred: Csr
    """Sources × targets: the pairs never to list."""
    source_norms: np.ndarray
    target_norms: np.ndarray
    """What `cosine` and `jaccard` take for Σx² and Σy²."""
    k: int
    formula: str = "cosine"
    """A formula of `sql/ratings/score.sql`."""
    min_overlap: int = 1
    shrinkage: float = 0.0

    @property
    def sums(self) -> tuple[str, ...]:
        """What the formula needs of a pair besides its overlap."""
        return _SUMS.get(self.formula, ("absolute", "squared"))

    @property
    def length(self) -> int:
        """The longest that a list can be."""
        return max(1, min(self.k, self.postings.shape[1]))

    @cached_property
    def steps(self) -> np.ndarray:
        """For each source, the rows that a join with the postings makes."""
        return pattern(self.sources) @ lengths(self.postings).astype(float)


def among(vectors: Csr, k: int, formula: str = "cosine", min_overlap: int = 1, shrinkage: float = 0.0) -> Comparison:
    """Each row against every other."""
    norms = row_sums(with_data(vectors, np.square(vectors.data, dtype=float)))
    itself = eye_array(vectors.shape[0], format="csr")
    return Comparison(vectors, transposed(vectors), itself, norms, norms, k, formula, min_overlap, shrinkage)
