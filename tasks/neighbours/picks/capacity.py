"""The pick step, for `capacity`: a greedy b-matching of sources and targets.

The pairs of all the pools are taken in order of score, source id and target id. One is picked while its source and
its target both have room.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import starts_of, to_numpy
from nearkin.tasks.common.database import connect, fetch
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import ReadRanked, Tables
from nearkin.tasks.neighbours.picks.picker import Picker

COMPILED_FROM = 200_000
"""With fewer pairs than this, plain Python is done before Numba has loaded."""


def pools_of(source_ids: pa.ChunkedArray, pool: pa.Table) -> Tables:
    """What a Ranker hands to `pick`: the pairs, and once each the id of every source that has any."""
    firsts = pool["source_row"].filter(to_numpy(pool["rank"]) == 1)
    return {"temp.pools": pool.drop_columns("source_row"), "temp.pooled": pa.table({"id": source_ids.take(firsts)})}


def pick(job: NeighboursJob, prepared: Tables, ranked: ReadRanked, options: Options) -> Tables:
    picker, pools, ids = Picker(job, prepared, options), ranked("temp.pools").combine_chunks(), ranked("temp.pooled")[0]
    targets, is_first = to_numpy(pools["target_row"]), to_numpy(pools["rank"]) == 1
    sources = np.cumsum(is_first, dtype=np.int32) - 1
    pairs = {
        "pair": np.arange(len(pools)),
        "score": picker.costs(pools),
        "source_number": to_numpy(pc.rank(ids, tiebreaker="first")).astype(np.int32)[sources],
        "target_row": targets,
    }
    with connect(options) as db:
        order = to_numpy(fetch(db, sql.render("picks/order"), {"pairs": pa.table(pairs)})[0])

    source_room = np.minimum(np.bincount(sources, minlength=len(ids)), job.k)
    starts = starts_of(source_room)
    chosen = np.full(starts[-1], -1)
    groups = np.array([quota.groups for quota in picker.quotas], np.int32).reshape(-1, len(prepared["target"]))
    most = np.array([quota.most for quota in picker.quotas], np.int32)
    take = _take_in_order
    if len(order) >= COMPILED_FROM:
        from nearkin.tasks.common.compiled import compiled

        take = compiled(take)
    take(order, sources, targets, starts, to_numpy(prepared["capacity"][0]).copy(), groups, most, chosen)

    slots = np.flatnonzero(chosen >= 0)
    rows = chosen[slots]
    picks = picker.as_picks(pools.take(rows), slots - starts[sources[rows]] + 1, np.full(len(rows), np.inf))
    named = {"source_id": ids.take(sources[rows]), "target_id": prepared["target"]["target_id"].take(targets[rows])}
    return {"picks": pa.table(named | {name: picks[name] for name in picks.column_names[1:]})}


def _take_in_order(
    order: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    starts: np.ndarray,
    room: np.ndarray,
    groups: np.ndarray,
    most: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """Writes each source's picks, as pairs, into `chosen[starts[source]:starts[source + 1]]`. It uses up `room`."""
    ends = starts[:-1].copy()
    for pair in order:
        source, target = sources[pair], targets[pair]
        allowed = room[target] >= 1 and ends[source] < starts[source + 1]
        for quota in range(len(most)):
            if allowed and groups[quota, target] >= 0:
                alike = 0
                for earlier in chosen[starts[source] : ends[source]]:
                    alike += int(groups[quota, targets[earlier]] == groups[quota, target])
                allowed = alike < most[quota]
        if allowed:
            chosen[ends[source]] = pair
            ends[source] += 1
            room[target] -= 1
