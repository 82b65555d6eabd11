"""Helpers for Arrow and NumPy arrays, and for lists kept as starts and values."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def to_numpy(values: pa.Array | pa.ChunkedArray, blank: float = 0) -> np.ndarray:
    """With `blank` in place of null numbers. The result may share Arrow's memory, and is then read-only."""
    values = whole(values)
    if not values.null_count or not pa.types.is_primitive(values.type) or pa.types.is_temporal(values.type):
        return values.to_numpy(zero_copy_only=False)
    if pa.types.is_boolean(values.type):
        return to_numpy(values.fill_null(bool(blank)))
    return np.where(nulls(values), blank, values.fill_null(0).to_numpy())


def nulls(values: pa.Array) -> np.ndarray:
    return to_numpy(values.is_null())


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def encoded(values: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each value's place among the distinct ones, and those. A null's place is the one after the last."""
    coded = values.dictionary_encode()
    return to_numpy(coded.indices, len(coded.dictionary)), coded.dictionary


def starts_of(lengths: np.ndarray | Sequence[int]) -> np.ndarray:
    """Where each of several runs starts when they are laid end to end, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=starts[1:])
    return starts


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(start, start + length)` for each pair, laid end to end."""
    ends = starts_of(lengths)
    return np.repeat(starts - ends[:-1], lengths) + np.arange(ends[-1])


def to_lists(starts: np.ndarray, values: pa.Array) -> pa.Array:
    return pa.LargeListArray.from_arrays(pa.array(starts), values)


def from_lists(lists: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """The starts and the values. A null list is an empty one."""
    return starts_of(to_numpy(lists.value_lengths())), lists.flatten()


def taken(values: pa.Array | pa.ChunkedArray, rows: pa.Array) -> pa.Array:
    """The values in these rows, which must exist.

    Arrow takes a list's entries one by one, through an index twice their size. Lists of one length need none.
    """
    values = whole(values)
    if pa.types.is_large_list(values.type) and len(values) and len(rows):
        starts = to_numpy(values.offsets)
        length = int(starts[1] - starts[0])
        if length and starts[-1] - starts[0] == length * len(values) and (np.diff(starts) == length).all():
            fixed = pa.FixedSizeListArray.from_arrays(values.values[starts[0] : starts[-1]], length).take(rows)
            starts, blank = np.arange(len(rows) + 1) * length, values.is_null().take(rows)
            return pa.LargeListArray.from_arrays(pa.array(starts), fixed.values, values.type, mask=blank)
    return pc.take(values, rows, boundscheck=False)


def row_bytes(table: pa.Table) -> np.ndarray:
    """About the bytes of each row."""
    return np.broadcast_to(sum(_value_bytes(whole(column)) for column in table.columns), len(table))


def _value_bytes(values: pa.Array) -> np.ndarray | int:
    """One number where all values are of one size."""
    kind = values.type
    if pa.types.is_struct(kind):
        return sum(_value_bytes(values.field(i)) for i in range(kind.num_fields))
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return 8 + to_numpy(pc.binary_length(values)).astype(np.int64)
    if pa.types.is_nested(kind):
        starts, entries = from_lists(values)
        each = _value_bytes(entries)
        return 8 + np.diff(starts * each if isinstance(each, int) else starts_of(each)[starts])
    return int(kind.bit_width + 7) // 8


def taken_rows(table: pa.Table, rows: np.ndarray) -> pa.Table:
    places = pa.array(rows)
    return pa.table([taken(column, places) for column in table.columns], table.column_names)
