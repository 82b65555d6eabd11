"""Maximal marginal relevance, for many sources at once."""

from collections.abc import Callable

import numpy as np

from nearkin.tasks.common.arrays import ranges

# Distances have 9 decimals. Three more keep equal scores equal, whatever the noise in their last bits.
DECIMALS = 12


def scores(cost: np.ndarray, spread: np.ndarray | float, diversity: float) -> np.ndarray:
    return np.round((1 - diversity) * cost - diversity * spread, DECIMALS)


class Greedy:
    """Each row of `targets` is a source's pool, nearest first. `cost` is distance − boost, infinite past a pool's end.

    A candidate's spread can only shrink as picks are added, so its last known score is a lower bound. It is compared
    with the newer picks only once that bound could win.
    """

    def __init__(
        self,
        targets: np.ndarray,
        cost: np.ndarray,
        diversity: float,
        between: Callable[[np.ndarray, np.ndarray], np.ndarray],
    ) -> None:
        self.targets, self.cost, self.diversity, self.between = targets, cost, diversity, between
        self.spread = np.full(cost.shape, np.inf)
        """The distance to the nearest of the picks that it has been compared with."""
        self.compared = np.zeros(cost.shape, np.int16)
        self.bound = np.where(np.isfinite(cost), -np.inf, np.inf)
        """Infinite for what is no candidate, or no longer one."""

    def pick(self, k: int) -> np.ndarray:
        """Each source's picks in order, as places in its pool. Those past the pool's size mean nothing."""
        sources = np.arange(len(self.cost))
        picks = np.zeros((len(sources), k), np.int64)
        picks[:, 0] = self.cost.argmin(axis=1)
        for made in range(1, k):
            self.bound[sources, picks[:, made - 1]] = np.inf
            best = self.bound.argmin(axis=1)
            if made > 1:
                self._compare(sources, best, picks[:, :made])
            owners, rivals = np.nonzero(self.bound <= self.bound[sources, best, None])
            self._compare(owners, rivals, picks[:, :made])
            picks[:, made] = self.bound.argmin(axis=1)
        return picks

    def _compare(self, sources: np.ndarray, places: np.ndarray, picks: np.ndarray) -> None:
        """Makes these candidates' bounds exact."""
        stale = (self.compared[sources, places] < picks.shape[1]) & (self.bound[sources, places] < np.inf)
        if not stale.any():
            return
        at = sources[stale], places[stale]
        done = self.compared[at]
        missing = picks.shape[1] - done
        owners = np.repeat(at[0], missing)
        earlier = self.targets[owners, picks[owners, ranges(done, missing)]]
        distances = self.between(earlier, np.repeat(self.targets[at], missing))
        spread = np.minimum(self.spread[at], np.minimum.reduceat(distances, np.cumsum(missing) - missing))
        self.spread[at], self.compared[at] = spread, picks.shape[1]
        self.bound[at] = scores(self.cost[at], spread, self.diversity)
