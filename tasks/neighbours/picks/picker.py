"""Chooses each source's picks from its pool."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.picks.greedy import Greedy, scores
from nearkin.tasks.neighbours.picks.spread import Spread

CANDIDATES_AT_ONCE = 2**19


class Picker:
    def __init__(self, job: NeighboursJob, prepared: Tables, options: Options) -> None:
        self.diversity, self.threads = job.diversity or 0.0, options.threads
        self.spread = Spread(job, prepared, options)
        self.boost = to_numpy(prepared["boost"][0]) if job.boost else np.zeros(len(prepared["target"]))

    def lists(self, pool: pa.Table, k: int) -> Tables:
        """`pool` has the nearest targets, as rows, in the order of source and rank."""
        targets, ranks, distances = (to_numpy(pool[name]) for name in ("target_row", "rank", "distance"))
        boost = self.boost[targets]
        cost = (distances - boost).round(9)
        cuts = np.union1d(np.flatnonzero(ranks == 1)[:: 1 + CANDIDATES_AT_ONCE // ranks.max(initial=1)], [0, len(pool)])
        parts = [slice(start, stop) for start, stop in pairwise(cuts)] or [slice(0, 0)]

        def choose(part: slice) -> tuple[np.ndarray, ...]:
            rows, rank, spread = self._choose(targets[part], ranks[part], cost[part], k)
            return rows + part.start, rank, spread

        rows, rank, spread = map(np.concatenate, zip(*in_parallel(choose, parts, self.threads), strict=True))
        chosen = pool.take(pa.array(rows))
        picks = {name: chosen[name] for name in pool.column_names} | {
            "rank": pa.array(rank.astype(np.int32)),
            "neighbour_rank": chosen["rank"],
            "boost": pa.array(boost[rows]),
            "spread": pa.array(spread, mask=np.isinf(spread)),
            "score": pa.array(scores(cost[rows], np.nan_to_num(spread, posinf=0), self.diversity)),
        }
        return {"neighbours": pool.filter(pa.array(ranks <= k)), "picks": pa.table(picks)}

    def _choose(self, targets: np.ndarray, ranks: np.ndarray, cost: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
        """For each pick: its row in these arrays, its rank, and its spread, which is infinite where there is none."""
        starts = np.flatnonzero(ranks == 1)
        filled = np.arange(ranks.max(initial=1)) < np.diff(starts, append=len(ranks))[:, None]
        pools, costs = np.zeros(filled.shape, targets.dtype), np.full(filled.shape, np.inf)
        pools[filled], costs[filled] = targets, cost
        greedy = Greedy(pools, costs, self.diversity, self.spread)
        picks = greedy.pick(min(k, filled.shape[1])) if self.diversity else costs.argsort(axis=1, kind="stable")
        sources, turns = np.nonzero(filled[:, :k])
        places = picks[sources, turns]
        return starts[sources] + places, turns + 1, greedy.spread[sources, places]
