import pyarrow as pa
import pytest
from support.reference import listed

import nearkin


@pytest.fixture(params=["sql", "index"])
def rank(request):
    """Ranks by Manhattan distance with each engine, and gives rows of (source, target, rank, distance)."""

    def rank(source, target=None, **job):
        return listed(nearkin.neighbours(source, target, **{"metric": "manhattan", "engine": request.param} | job))

    return rank


@pytest.fixture
def distances(rank):
    """One attribute's distances from a source value to each target value, in their order. None where not listed."""

    def distances(source, targets, /, **attribute):
        ids = list(map(str, range(len(targets))))
        rows = rank(_table(["s"], [source]), _table(ids, targets), attributes={"x": attribute}, k=len(ids))
        found = {target: distance for _, target, _, distance in rows}
        return [found.get(id) for id in ids]

    return distances


def _table(ids, values):
    """Pairs of values go into the columns `a` and `b`, and others into `x`."""
    if isinstance(values[0], tuple):
        return pa.table({"id": ids, "a": [a for a, _ in values], "b": [b for _, b in values]})
    return pa.table({"id": ids, "x": values})
