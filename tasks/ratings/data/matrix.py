"""Ratings as sparse rows. Users and items are coded in the text order of their ids, so ties go to the smaller code."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.tasks.common.sparse import Csr, numbers
from nearkin.tasks.ratings.data.history import History


@dataclass(frozen=True)
class Matrix:
    users: pa.Array
    items: pa.Array
    ratings: Csr
    """Users × items. For implicit feedback, the counts."""
    blanks: int = 0
    """Rows of a long table that had no rating."""
    history: History | None = None
    """Where the job names a column of times."""


def encode(ids: pa.Array, more: pa.Array | None = None) -> tuple[np.ndarray, pa.Array]:
    """The code of each id, and the distinct ids (with `more`) in text order."""
    encoded = ids.dictionary_encode()
    distinct = encoded.dictionary.cast(pa.string())
    known = (distinct if more is None else pa.concat_arrays([distinct, more.cast(pa.string())]).unique()).sort()
    return codes_of(distinct, known)[numbers(encoded.indices)], known


def codes_of(ids: pa.Array | pa.ChunkedArray, known: pa.Array) -> np.ndarray:
    """−1 for an id that is not known."""
    return numbers(pc.index_in(ids.cast(known.type), known), -1)
