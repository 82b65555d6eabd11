"""The n largest positive entries in each row of a sparse product, left × right.

Terms are products of single-precision numbers, added in double precision in the order of `left`'s entries. A sum is
then rounded to single precision and ranked by one integer key: its bits × 2³² − its column. So ties go to the smaller
column, and NumPy and the compiled kernel give the same entries.
"""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.sparse import Csr, entries_of
from nearkin.tasks.common.threads import in_parallel

ROWS_PER_PIECE = 512


class Product(NamedTuple):
    left: Csr
    right: Csr
    barred: Csr
    """The entries never to list."""
    allowed: np.ndarray
    """For each column, whether it may be listed."""


class Largest(NamedTuple):
    """A row for each row of the product, from its largest entry on. A short one ends in values of 0."""

    columns: np.ndarray
    values: np.ndarray


def keys_of(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """0 for a value that is not positive."""
    values = values.astype(np.float32, copy=False)
    return ((values.view(np.int32).astype(np.int64) << 32) - columns) * (values > 0)


def from_keys(keys: np.ndarray, n: int) -> Largest:
    keys = np.sort(keys, axis=1)[:, : -n - 1 : -1]
    columns = -keys.astype(np.int32)
    return Largest(columns, ((keys + columns) >> 32).astype(np.int32).view(np.float32))


def largest_by_numpy(product: Product, n: int) -> Largest:
    """A row at a time, for a few rows."""
    left, right, barred, allowed = product
    found = np.zeros((left.shape[0], n), np.int64)
    for row in range(len(found)):
        own = slice(left.indptr[row], left.indptr[row + 1])
        entries, inner = entries_of(right, left.indices[own])
        terms = left.data[own].astype(np.float32).astype(float)[inner] * right.data[entries].astype(np.float32)
        sums = np.bincount(right.indices[entries], terms, right.shape[1])
        sums[barred.indices[barred.indptr[row] : barred.indptr[row + 1]]] = 0
        columns = np.flatnonzero((sums > 0) & allowed)
        keys = np.sort(keys_of(sums[columns], columns))[-n:]
        found[row, : len(keys)] = keys
    return from_keys(found, n)


def largest_by_kernel(product: Product, n: int, threads: int) -> Largest:
    from nearkin.tasks.ratings.search.product_kernel import as_sparse, largest_products, read_only

    left, right, barred = as_sparse(product.left), as_sparse(product.right), as_sparse(product.barred, values=False)
    allowed, shape = read_only(product.allowed, bool), (product.left.shape[0], n)
    found = Largest(np.empty(shape, np.int32), np.empty(shape, np.float32))

    def piece(start: int) -> None:
        rows, starts = slice(start, start + ROWS_PER_PIECE), slice(start, start + ROWS_PER_PIECE + 1)
        keys = np.zeros(found.columns[rows].shape, np.int64)
        own, barred_own = (part._replace(starts=part.starts[starts]) for part in (left, barred))
        largest_products(own, right, barred_own, allowed, keys)
        found.columns[rows], found.values[rows] = from_keys(keys, n)

    in_parallel(piece, range(0, shape[0], ROWS_PER_PIECE), threads)
    return found
