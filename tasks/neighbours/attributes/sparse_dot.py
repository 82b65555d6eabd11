"""The dot products of long sparse vectors, as functions that the ranking query calls."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.tasks.common.arrays import from_lists, to_numpy, whole
from nearkin.tasks.common.database import Connection

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def use_compiled_products(db: Connection) -> None:
    """Replaces the slowest macros of sql/distances/bags.sql, in a database that no other client opens."""
    terms, weights = ["integer[]"] * 2, ["double[]"] * 2
    db.duck.create_function("sparse_dot", _dot, terms + weights, "double", type="arrow")  # type: ignore
    db.duck.create_function("sparse_overlap", _overlap, terms, "bigint", type="arrow")  # type: ignore
    db.execute(sql.render("distances/compiled_products"))


def _dot(s: pa.ChunkedArray, t: pa.ChunkedArray, s_weights: pa.ChunkedArray, t_weights: pa.ChunkedArray) -> pa.Array:
    return pa.array(_matrix(s, s_weights).multiply(_matrix(t, t_weights)).sum(axis=1))


def _overlap(s: pa.ChunkedArray, t: pa.ChunkedArray) -> pa.Array:
    return pa.array(np.diff(_matrix(s).multiply(_matrix(t)).indptr), pa.int64())


def _matrix(terms: pa.ChunkedArray, weights: pa.ChunkedArray | None = None) -> "csr_array":
    from scipy.sparse import csr_array

    starts, columns = from_lists(whole(terms))
    entries = np.ones(len(columns), bool) if weights is None else to_numpy(whole(weights).flatten())
    return csr_array((entries, to_numpy(columns), starts.astype(np.int32)), shape=(len(terms), 2**31 - 1))
