"""Greedy selection by maximal marginal relevance (MMR), under the limits of `at_most`, for many sources at once.

Each turn picks the candidate with the least (1 − diversity) × cost − diversity × spread, where the spread is its
distance to the nearest earlier pick.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.arrays import ranges
from nearkin.tasks.common.rounding import DECIMALS

Between = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From two arrays of target rows to the distance within each pair."""


class Quota(NamedTuple):
    """One entry of `at_most`."""

    column: str
    groups: np.ndarray
    """Each target's code in that column, or −1 for a blank, which no quota limits."""
    most: int


def scores(cost: np.ndarray, spread: np.ndarray | float, diversity: float) -> np.ndarray:
    # Three more decimals than a distance has keep equal scores equal, whatever the noise in their last bits.
    return np.round((1 - diversity) * cost - diversity * spread, DECIMALS + 3)


class Greedy:
    """Each row of `targets` is a source's pool, nearest first. `cost` is distance − boost, infinite past a pool's end.

    A candidate's spread can only shrink as picks are added, so its last known score is a lower bound. It is compared
    with the newer picks only once that bound could win.
    """

    def __init__(
        self, targets: np.ndarray, cost: np.ndarray, diversity: float, between: Between | None, quotas: Sequence[Quota]
    ) -> None:
        self.targets, self.cost, self.diversity, self.between = targets, cost, diversity, between
        self.quotas = [(quota.groups[targets], quota.most) for quota in quotas]
        self.spread = np.full(cost.shape, np.inf)
        """The distance to the nearest of the picks that it has been compared with."""
        self.compared = np.zeros(cost.shape, np.int16)
        self.bound = np.where(np.isfinite(cost), -np.inf, np.inf) if diversity else cost.copy()
        """Infinite for what is no candidate, or no longer one."""

    def pick(self, k: int) -> np.ndarray:
        """Each source's picks in order, as places in its pool, and −1 once no candidate is left."""
        if not (self.diversity or self.quotas):
            picks = self.cost.argsort(axis=1, kind="stable")[:, :k]
            return np.where(np.take_along_axis(self.cost, picks, 1) < np.inf, picks, -1)
        sources = np.arange(len(self.cost))
        picks = np.zeros((len(sources), k), np.int64)
        picks[:, 0] = self.cost.argmin(axis=1)
        for made in range(1, k):
            self._drop_used(sources, picks[:, :made])
            if self.diversity:
                self._score_rivals(sources, picks[:, :made])
            best = self.bound.argmin(axis=1)
            picks[:, made] = np.where(self.bound[sources, best] < np.inf, best, -1)
        return picks

    def _drop_used(self, sources: np.ndarray, picks: np.ndarray) -> None:
        """Takes the latest pick out of the candidates, with the rest of any group whose quota it filled."""
        self.bound[sources, picks[:, -1]] = np.inf
        for groups, most in self.quotas:
            picked = np.take_along_axis(groups, picks, 1)
            latest = picked[:, -1:]
            filled = ((picked == latest).sum(axis=1, keepdims=True) >= most) & (latest >= 0)
            self.bound[filled & (groups == latest)] = np.inf

    def _score_rivals(self, sources: np.ndarray, picks: np.ndarray) -> None:
        """Makes exact every bound that could win this turn."""
        best = self.bound.argmin(axis=1)
        if picks.shape[1] > 1:
            self._compare(sources, best, picks)
        owners, rivals = np.nonzero(self.bound <= self.bound[sources, best, None])
        self._compare(owners, rivals, picks)

    def _compare(self, sources: np.ndarray, places: np.ndarray, picks: np.ndarray) -> None:
        """Makes these candidates' bounds exact."""
        stale = (self.compared[sources, places] < picks.shape[1]) & (self.bound[sources, places] < np.inf)
        if not stale.any():
            return
        assert self.between
        at = sources[stale], places[stale]
        done = self.compared[at]
        missing = picks.shape[1] - done
        owners = np.repeat(at[0], missing)
        earlier = self.targets[owners, picks[owners, ranges(done, missing)]]
        distances = self.between(earlier, np.repeat(self.targets[at], missing))
        spread = np.minimum(self.spread[at], np.minimum.reduceat(distances, np.cumsum(missing) - missing))
        self.spread[at], self.compared[at] = spread, picks.shape[1]
        self.bound[at] = scores(self.cost[at], spread, self.diversity)
