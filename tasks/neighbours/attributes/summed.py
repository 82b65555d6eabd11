"""What tags, text and vectors share: the distance between x and y follows from three sums, Σxy, Σx² and Σy².

Copying two long features for each shortlisted pair takes far longer than SQL then needs to score them. So for a
shortlist the sums are made where the features lie, and the macro is given those.
"""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.neighbours.attributes.base import Encoder, Spec

Sums = tuple[np.ndarray, np.ndarray, np.ndarray]


class SummedEncoder(Encoder[Spec]):
    @abstractmethod
    def sums(self, sources: pa.Array, source_rows: np.ndarray, targets: pa.Array, target_rows: np.ndarray) -> Sums:
        """For each pair of rows. The terms are added in the order that `formula` adds them, so every bit agrees."""

    @abstractmethod
    def formula_of_sums(self, xy: str, xx: str, yy: str) -> str: ...


class Spans(NamedTuple):
    """Some rows of a column of lists, with no copy of their values: row i is `values[starts[i]:stops[i]]`."""

    starts: np.ndarray
    stops: np.ndarray
    values: np.ndarray


def spans(lists: pa.Array, rows: np.ndarray) -> Spans:
    offsets = to_numpy(lists.offsets)
    starts, stops = (offsets.take(some).astype(np.uint64) for some in (rows, rows + 1))
    return Spans(starts, stops, to_numpy(lists.values))
