"""Chooses each source's picks from its pool. It knows nothing of the kind of job."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.picks import Picking
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.rounding import DECIMALS
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.picks.greedy import Between, Greedy, Quota, scores

CANDIDATES_AT_ONCE = 2**19


class Picker:
    """`prepared` has the tables of `PickColumns`. `between` is needed only for `diversity`.

    A pool is a table with `target_row`, `rank` and `distance`, in the order of source and rank.
    """

    def __init__(self, job: Picking, prepared: Tables, options: Options, between: Between | None = None) -> None:
        self.diversity, self.threads = job.diversity or 0.0, options.threads
        self.between = between
        self._boosts = to_numpy(prepared["boost"][0]) if job.boost else None
        groups = prepared["at_most"].columns if job.at_most else []
        self.quotas = [
            Quota(column, to_numpy(codes, -1), most)
            for (column, most), codes in zip(job.at_most.items(), groups, strict=True)
        ]

    def boost(self, targets: np.ndarray) -> np.ndarray:
        return np.zeros(len(targets)) if self._boosts is None else self._boosts[targets]

    def costs(self, pool: pa.Table) -> np.ndarray:
        """Each pair's distance − boost."""
        distances = to_numpy(pool["distance"])
        if self._boosts is None:
            return distances
        return (distances - self.boost(to_numpy(pool["target_row"]))).round(DECIMALS)

    def lists(self, pool: pa.Table, k: int) -> Tables:
        """`neighbours`, which are the first k of each pool, and `picks`."""
        return {"neighbours": pool.filter(to_numpy(pool["rank"]) <= k), "picks": self.picks(pool, k)}

    def picks(self, pool: pa.Table, k: int) -> pa.Table:
        """At most k rows of each pool, in the order of source and pick."""
        targets, ranks, cost = to_numpy(pool["target_row"]), to_numpy(pool["rank"]), self.costs(pool)
        cuts = np.union1d(np.flatnonzero(ranks == 1)[:: 1 + CANDIDATES_AT_ONCE // ranks.max(initial=1)], [0, len(pool)])
        parts = [slice(start, stop) for start, stop in pairwise(cuts)] or [slice(0, 0)]

        def choose(part: slice) -> tuple[np.ndarray, ...]:
            rows, rank, spread = self._choose(targets[part], ranks[part], cost[part], k)
            return rows + part.start, rank, spread

        rows, rank, spread = map(np.concatenate, zip(*in_parallel(choose, parts, self.threads), strict=True))
        return self.as_picks(pool.take(rows), rank, spread)

    def as_picks(self, chosen: pa.Table, rank: np.ndarray, spread: np.ndarray) -> pa.Table:
        """Rows of a pool, with their new `rank`, and `neighbour_rank`, `boost`, `spread` and `score`."""
        added = {
            "rank": rank.astype(np.int32),
            "neighbour_rank": chosen["rank"],
            "boost": self.boost(to_numpy(chosen["target_row"])),
            "spread": pa.array(spread, mask=np.isinf(spread)),
            "score": scores(self.costs(chosen), np.nan_to_num(spread, posinf=0), self.diversity),
        }
        return pa.table({name: chosen[name] for name in chosen.column_names} | added)

    def _choose(self, targets: np.ndarray, ranks: np.ndarray, cost: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
        """For each pick: its row in these arrays, its rank, and its spread, which is infinite where there is none."""
        starts = np.flatnonzero(ranks == 1)
        filled = np.arange(ranks.max(initial=1)) < np.diff(starts, append=len(ranks))[:, None]
        pools, costs = np.zeros(filled.shape, targets.dtype), np.full(filled.shape, np.inf)
        pools[filled], costs[filled] = targets, cost
        greedy = Greedy(pools, costs, self.diversity, self.between, self.quotas)
        picks = greedy.pick(min(k, filled.shape[1]))
        sources, turns = np.nonzero(picks >= 0)
        places = picks[sources, turns]
        return starts[sources] + places, turns + 1, greedy.spread[sources, places]
