"""Rounds vectors that are no longer than 1 to integers of 8 or 16 bits, and keeps the length of what each has lost."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

ZERO, STEPS = 32768, 31250
"""A cosine is stored in 16 bits, as ZERO + cosine × STEPS."""
MOST_SHIFT = 15
"""Up to which the sums fit 32 bits."""


class Quantised(NamedTuple):
    words: np.ndarray
    """For each vector, 32 bits for each two or four components."""
    errors: np.ndarray
    shifts: np.ndarray
    """A source's product with a target is its cosine × STEPS × 2 to this power."""
    narrow: bool
    """True for 8 bits."""


class Grid(NamedTuple):
    kind: type = np.int16
    unit: float = 32000
    """The integer for a target's component of 1."""

    def targets(self, vectors: np.ndarray) -> Quantised:
        return self._rounded(vectors, np.full(len(vectors), self.unit), np.zeros(len(vectors)))

    def sources(self, vectors: np.ndarray) -> Quantised:
        """Each has the greatest unit that it can hold, of those that need only a shift to give a stored cosine."""
        largest = np.maximum(np.abs(vectors).max(axis=1), 1e-9)
        shifts = np.floor(np.log2(np.iinfo(self.kind).max / largest * self.unit / STEPS)).clip(0, MOST_SHIFT)
        return self._rounded(vectors, STEPS * 2.0**shifts / self.unit, shifts)

    def _rounded(self, vectors: np.ndarray, units: np.ndarray, shifts: np.ndarray) -> Quantised:
        limits, length = np.iinfo(self.kind), vectors.shape[1]
        scaled = np.multiply(vectors, units[:, None], dtype=np.float32)
        whole = np.zeros((len(vectors), length + -length % (32 // limits.bits)), self.kind)
        whole[:, :length] = np.rint(scaled).clip(limits.min, limits.max)
        scaled -= whole[:, :length]
        errors = np.sqrt(np.einsum("ij,ij->i", scaled, scaled)) / units * 1.001 + 2.0**-21  # single precision's too
        return Quantised(whole.view(np.uint32), errors, shifts.astype(np.int64), limits.bits == 8)


def joined(parts: Iterable[Quantised]) -> Quantised:
    words, errors, shifts, narrow = zip(*parts, strict=True)
    return Quantised(np.concatenate(words), np.concatenate(errors), np.concatenate(shifts), narrow[0])
