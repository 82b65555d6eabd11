"""Small helpers for SciPy's sparse rows. A stored 0 is a value, and none of these drops one."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_array, csr_array, hstack

from nearkin.tasks.common.arrays import ranges, starts_of, to_numpy

Csr: TypeAlias = csr_array


def lengths(rows: Csr) -> np.ndarray:
    return np.diff(rows.indptr)


def column_counts(rows: Csr) -> np.ndarray:
    """How many entries each column has."""
    return np.bincount(rows.indices, minlength=rows.shape[1])


def row_codes(rows: Csr) -> np.ndarray:
    """The row of each entry."""
    return np.arange(rows.shape[0], dtype=np.int32).repeat(lengths(rows))


def with_data(rows: Csr, values: np.ndarray) -> Csr:
    """The same entries with other values."""
    return Csr((values, rows.indices, rows.indptr), shape=rows.shape)


def pattern(rows: Csr) -> Csr:
    return with_data(rows, np.ones(rows.nnz))


def narrowed(rows: Csr) -> Csr:
    """In the smallest number type that holds the values exactly. A search is as fast as its index is small."""
    with np.errstate(invalid="ignore", over="ignore"):
        for kind in (np.int8, np.float32):
            values = rows.data.astype(kind, copy=False)
            if values is rows.data or np.array_equal(values, rows.data):
                return with_data(rows, values)
    return rows


def filter_entries(rows: Csr, wanted: np.ndarray) -> Csr:
    """Only the entries where `wanted` is true."""
    starts = starts_of(wanted)[rows.indptr].astype(rows.indptr.dtype)
    return Csr((rows.data[wanted], rows.indices[wanted], starts), shape=rows.shape)


def transposed(rows: Csr) -> Csr:
    return rows.T.tocsr()


def row_sums(rows: Csr) -> np.ndarray:
    return rows @ np.ones(rows.shape[1])


def shares(rows: Csr) -> np.ndarray:
    """Each entry's share of its row's sum."""
    return rows.data / row_sums(rows).repeat(lengths(rows))


def as_float32(rows: Csr, values: np.ndarray) -> Csr:
    """The same entries with these values, in single precision."""
    return with_data(rows, values.astype(np.float32, copy=False))


def entries_of(rows: Csr, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places in `data` of these rows' entries, and for each the place in `codes` of its row."""
    starts = rows.indptr[codes]
    sizes = rows.indptr[codes + 1] - starts
    return ranges(starts, sizes), np.arange(len(codes)).repeat(sizes)


def from_ordered(values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Csr:
    """From entries whose rows never fall. Each row keeps its entries in the order given."""
    starts = np.searchsorted(rows, np.arange(shape[0] + 1, dtype=rows.dtype))
    return Csr((values, columns, starts.astype(columns.dtype)), shape=shape)


def side_by_side(parts: Sequence[Csr]) -> Csr:
    """Each row's entries from each part in turn."""
    if len(parts) == 1 or parts[0].shape[0] != 1:
        return parts[0] if len(parts) == 1 else hstack(parts, format="csr")
    # For one row SciPy's checks take several times as long as the work.
    *offsets, width = accumulate((part.shape[1] for part in parts), initial=0)
    columns = np.concatenate([part.indices + offset for part, offset in zip(parts, offsets, strict=True)])
    return one_row(np.concatenate([part.data for part in parts]), columns, width)


def one_row(values: np.ndarray, columns: np.ndarray, width: int) -> Csr:
    return Csr((values, columns, np.array([0, len(columns)], columns.dtype)), shape=(1, width))


def table(columns: dict[str, np.ndarray]) -> pa.Table:
    return pa.Table.from_arrays([pa.array(values) for values in columns.values()], list(columns))


def numbers(column: pa.Array | pa.ChunkedArray, blank: float = 0) -> np.ndarray:
    return to_numpy(column, blank)


def to_table(rows: Csr, row: str, column: str, value: str) -> pa.Table:
    return table({row: row_codes(rows), column: rows.indices.astype(np.int32, copy=False), value: rows.data})


def from_shuffled(values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Csr:
    """From entries in any order. Repeats are added up."""
    # Two counting passes put them in order twice as fast as the sort that this flag spares SciPy.
    entries = coo_array((values, (rows, columns)), shape=shape)
    entries.has_canonical_format = True
    ordered = entries.tocsc().tocsr()
    ordered.sum_duplicates()
    return ordered


def from_table(entries: pa.Table, shape: tuple[int, int]) -> Csr:
    """From three columns: the row, the column and the value."""
    row, column, value = map(numbers, entries.columns)
    order = np.argsort(row, kind="stable") if (row[1:] < row[:-1]).any() else slice(None)
    return from_ordered(value[order], row[order], column[order], shape)


def batches(codes: np.ndarray, costs: np.ndarray, budget: float) -> Iterator[np.ndarray]:
    """Splits the codes, in order, into parts that each cost about `budget`. There is always one part."""
    if costs.sum() <= budget:
        yield codes
        return
    spent = (np.cumsum(costs) - costs) // budget
    yield from np.split(codes, np.flatnonzero(np.diff(spent)) + 1)
