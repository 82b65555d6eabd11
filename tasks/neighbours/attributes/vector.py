"""Lists of numbers, such as embeddings."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.attributes import Vector
from nearkin.schemas.tables import Check
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.neighbours.attributes.base import Spec
from nearkin.tasks.neighbours.attributes.summed import SummedEncoder, Sums, spans
from nearkin.tasks.neighbours.index.forms import Directions

MAX_LENGTH = 16_384


class CosineEncoder(SummedEncoder[Spec]):
    """What `vector` and `meaning` share: a feature is a list of numbers, compared by its direction."""

    macros = ("similarity", "vector")
    macro: str
    stretch = 1
    """By which that macro multiplies (1 − cosine) / 2."""
    length = 0
    """Of every vector."""

    def formula(self, source: str, target: str) -> str:
        return f"{self.macro}({source}, {target})"

    def formula_of_sums(self, xy: str, xx: str, yy: str) -> str:
        return f"cosine_distance(cosine_similarity({xy}, {xx}, {yy}), {self.stretch})"

    def sums(self, sources: pa.Array, source_rows: np.ndarray, targets: pa.Array, target_rows: np.ndarray) -> Sums:
        from nearkin.tasks.neighbours.attributes.sum_kernels import dense_sums

        xy, xx, yy = sums = np.empty((3, len(source_rows)))
        dense_sums(spans(sources, source_rows), spans(targets, target_rows), sums)
        return xy, xx, yy

    def form(self, targets: pa.Array) -> Directions:
        return Directions(as_matrix(targets, self.length), self.stretch)

    def query_features(self, sources: pa.Array) -> np.ndarray:
        return as_matrix(sources, self.length)


class VectorEncoder(CosineEncoder[Vector]):
    """Its length is the commonest in the first rows to be checked, which are the target's."""

    kind = "vector"
    macro = "vector_distance"

    def checks(self) -> list[Check]:
        return [
            Check(
                self._even, "vectors of another length than the rest", "Give every vector in both tables one length."
            ),
            Check(_short, f"vectors of more than {MAX_LENGTH:,} numbers", "Reduce their length."),
        ]

    def _even(self, values: pa.Array) -> pa.Array:
        lengths = to_numpy(values.value_lengths())
        if not self.length and lengths.any():
            self.length = int(np.bincount(lengths[lengths > 0]).argmax())
        return pa.array((lengths == self.length) | (lengths == 0))

    def fit(self, values: pa.Array) -> tuple[pa.Table, pa.Array]:
        self.length = int(to_numpy(values.value_lengths()).max(initial=0))
        return pa.table({"length": pa.array(np.array([self.length]))}), self.encode(values)

    def restore(self, state: pa.Table) -> None:
        [self.length] = state["length"].to_pylist()

    def encode(self, values: pa.Array) -> pa.Array:
        matrix = as_matrix(values, self.length)
        largest = np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
        if not self.length:  # no target has a vector, so all that matters of a source's is whether it has one
            matrix = largest[:, None]
        if matrix.dtype == np.float64:  # scaled by a power of two, which is exact, so that no square overflows
            matrix = np.ldexp(matrix, -np.frexp(largest)[1][:, None])
        return as_lists(matrix, largest == 0)


def as_matrix(vectors: pa.Array, length: int) -> np.ndarray:
    """A row for each vector, of zeros for a blank."""
    lengths = to_numpy(vectors.value_lengths())
    given = lengths > 0
    rows = to_numpy(vectors.flatten()).reshape(given.sum(), lengths.max(initial=0) or length or 1)
    if given.all():
        return rows
    matrix = np.zeros((len(vectors), rows.shape[1]), rows.dtype)
    matrix[given] = rows
    return matrix


def as_lists(matrix: np.ndarray, blank: np.ndarray) -> pa.Array:
    starts = pa.array(np.arange(len(matrix) + 1) * matrix.shape[1])
    return pa.LargeListArray.from_arrays(starts, pa.array(matrix.ravel()), mask=pa.array(blank))


def _short(values: pa.Array) -> pa.Array:
    return pa.array(to_numpy(values.value_lengths()) <= MAX_LENGTH)
