"""Ratings as sparse rows. Users and items are coded in the text order of their ids, so ties go to the smaller code."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.tasks.common.sparse import Csr, filter_entries, numbers, with_data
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

    @property
    def first_times(self) -> np.ndarray | None:
        return self.history.firsts if self.history else None

    @cached_property
    def last_times(self) -> np.ndarray:
        """When each rating was last given. With no times, all are of one moment."""
        return self.history.lasts if self.history else np.zeros(self.ratings.nnz, np.int64)

    @property
    def days_ago(self) -> np.ndarray | None:
        """How long before the latest rating each was last given, where the times are dates."""
        if not self.history or self.history.days is None:
            return None
        days = self.history.days[self.last_times]
        return days.max() - days

    def only(self, wanted: np.ndarray) -> "Matrix":
        """With the ratings that are marked, and all the users and items."""
        history = self.history and self.history.of(wanted)
        return replace(self, ratings=filter_entries(self.ratings, wanted), history=history)

    def until(self, time: float) -> "Matrix":
        """As it stood at that time."""
        assert self.history
        ratings, given = with_data(self.ratings, self.history.until(time)), self.history.firsts <= time
        return replace(self, ratings=filter_entries(ratings, given), history=self.history.of(given, time))


def encode(ids: pa.Array, more: pa.Array | None = None) -> tuple[np.ndarray, pa.Array]:
    """The code of each id, and the distinct ids (with `more`) in text order."""
    encoded = ids.dictionary_encode()
    distinct = encoded.dictionary.cast(pa.string())
    known = (distinct if more is None else pa.concat_arrays([distinct, more.cast(pa.string())]).unique()).sort()
    return codes_of(distinct, known)[numbers(encoded.indices)], known


def codes_of(ids: pa.Array | pa.ChunkedArray, known: pa.Array) -> np.ndarray:
    """−1 for an id that is not known."""
    return numbers(pc.index_in(ids.cast(known.type), known), -1)
