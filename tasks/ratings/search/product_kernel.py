"""The n largest entries in each row of a sparse matrix product, by Gustavson's algorithm and quickselect.

An entry is kept as one integer key, as `products.py` describes, so that no two compare equal.
"""

import numpy as np

from nearkin.tasks.common.compiled import compiled, inlined
from nearkin.tasks.common.inverted import Sparse
from nearkin.tasks.common.sparse import Csr


def read_only(values: np.ndarray, dtype: type) -> np.ndarray:
    """Arrow's arrays are read-only. With all arrays so, the kernel is compiled for one signature."""
    view: np.ndarray = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def as_sparse(rows: Csr, *, values: bool = True) -> Sparse:
    data = rows.data if values else rows.data[:0]
    return Sparse(read_only(rows.indptr, np.int64), read_only(rows.indices, np.int32), read_only(data, np.float32))


@inlined
def _largest_first(keys: np.ndarray, count: int, n: int) -> None:
    """Moves the n largest of the first `count` keys to the front, in no order."""
    low, high = np.int64(0), np.int64(count)
    while low < n < high:
        middle = (low + high) // 2
        pivot, keys[middle] = keys[middle], keys[high - 1]
        edge = np.uint64(low)
        for place in range(np.uint64(low), np.uint64(high - 1)):
            # Swapping every key is quicker than a branch that cannot be predicted.
            key = keys[place]
            keys[place], keys[edge] = keys[edge], key
            edge += np.uint64(key > pivot)
        keys[high - 1], keys[edge] = keys[edge], pivot
        low, high = (np.int64(edge) + 1, high) if edge < n else (low, np.int64(edge))


@compiled
def largest_products(left: Sparse, right: Sparse, barred: Sparse, allowed: np.ndarray, found: np.ndarray) -> None:
    """Fills each row of `found` with the keys of that row's largest positive entries."""
    width = len(allowed)
    sums, seen = np.zeros(width), np.zeros(width, np.bool_)
    touched, keys = np.empty(width + 1, np.uint32), np.empty(width + 1, np.int64)
    for row in range(len(found)):
        count = np.uint64(0)
        for entry in range(left.starts[row], left.starts[row + 1]):
            inner, weight = left.columns[entry], np.float64(left.values[entry])
            for place in range(np.uint64(right.starts[inner]), np.uint64(right.starts[inner + 1])):
                column = np.uint32(right.columns[place])
                sums[column] += weight * right.values[place]
                touched[count] = column
                count += np.uint64(not seen[column])
                seen[column] = True
        for entry in range(barred.starts[row], barred.starts[row + 1]):
            sums[barred.columns[entry]] = 0

        positive = 0
        for column in touched[:count]:
            value = np.float32(sums[column])
            keys[positive] = (np.int64(np.float32(value).view(np.int32)) << 32) - np.int64(column)
            positive += (value > 0) & allowed[column]
            sums[column], seen[column] = 0, False
        _largest_first(keys, positive, found.shape[1])
        for place in range(min(positive, found.shape[1])):
            found[row, place] = keys[place]
