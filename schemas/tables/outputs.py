"""The Pandera schemas of the ranked tables: `neighbours`, `picks` and `recommendations`.

Each is a set of lists. A list's OWNER is a source or a user, and each MEMBER is a target or an item. The table that a
schema validates holds whole lists, one after another, with 64-bit digests in place of the ids.
"""

import weakref
from collections.abc import Callable

import numpy as np
import pandera.pyarrow as pandera
import pyarrow as pa
import pyarrow.compute as pc

OWNER, MEMBER = "owner", "member"
_ODD = np.uint64(0x9E3779B97F4A7C15)


def list_schema(table: str, members: np.ndarray) -> pandera.DataFrameSchema:
    """`members` are the digests of the ids that may be listed, in order."""
    finite = pandera.Check(_are_finite, name="not finite")
    values = {
        "neighbours": {"distance": pandera.Column(pa.float64(), [finite, _check("out of order", _never_fall)])},
        # Diversity and boosts change the order, and an item that is only there to fill a list has no score.
        "picks": {"distance": pandera.Column(pa.float64(), finite)},
        "recommendations": {"score": pandera.Column(pa.float64(), finite, nullable=True)},
    }
    columns = {
        MEMBER: pandera.Column(pa.uint64(), [_known(members), _check("repeated in a list", _differ)]),
        "rank": pandera.Column(pa.int32(), _check("not counted from 1 without gaps", _count_up)),
    }
    return pandera.DataFrameSchema(columns | values[table], name=table)


def owner_schema(table: str, owners: np.ndarray) -> pandera.DataFrameSchema:
    """Of a table with one row for each list."""
    return pandera.DataFrameSchema({OWNER: pandera.Column(pa.uint64(), _known(owners), unique=True)}, name=table)


def list_starts(table: pa.Table) -> np.ndarray:
    """Marks the first row of each list."""
    owners = table[OWNER].to_numpy()
    return np.concatenate([np.ones(min(len(owners), 1), bool), owners[1:] != owners[:-1]])


def _check(problem: str, passes: Callable[[np.ndarray, pa.Table], object]) -> pandera.Check:
    return pandera.Check(lambda data: bool(passes(data.table[data.key].to_numpy(), data.table)), name=problem)


def _known(ids: np.ndarray) -> pandera.Check:
    # Pandera caches its check functions for good, and would keep the ids with them.
    held = weakref.proxy(ids)

    def are_known(values: np.ndarray, table: pa.Table) -> object:
        values = np.sort(values)
        distinct = np.append(values[:1], values[1:][values[1:] != values[:-1]])
        places = held.searchsorted(distinct)
        return (places < held.size).all() and (held.take(places) == distinct).all()

    return _check("not a known id", are_known)


def _differ(members: np.ndarray, table: pa.Table) -> object:
    pairs = np.sort(table[OWNER].to_numpy() * _ODD + members)
    return (pairs[1:] != pairs[:-1]).all()


def _count_up(ranks: np.ndarray, table: pa.Table) -> object:
    starts = list_starts(table)
    return (ranks[starts] == 1).all() and (starts[1:] | (np.diff(ranks) == 1)).all()


def _never_fall(distances: np.ndarray, table: pa.Table) -> object:
    return not (~list_starts(table)[1:] & (distances[1:] < distances[:-1])).any()


def _are_finite(data: pandera.PyArrowData) -> bool:
    return bool(pc.all(pc.is_finite(data.table[data.key]), min_count=0).as_py())
