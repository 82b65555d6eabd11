"""Scores users' items: Σ over the voters of taste × vote, and the low-rank links for the best by those votes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import vstack

from nearkin.tasks.common.sparse import Csr, entries_of, side_by_side
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.ratings.models.low_rank import LowRank
from nearkin.tasks.ratings.models.taste import ByKind
from nearkin.tasks.ratings.search.products import ROWS_PER_PIECE, Largest, Product, from_keys, keys_of, largest_by_numpy

# The low-rank links reach every item, so they are worked out only for so many of a user's best.
CANDIDATES = 100


@dataclass(frozen=True)
class ItemScorer:
    votes: ByKind
    low_rank: LowRank | None = None
    """Further links from the voters of the kind `item`."""
    largest: Callable[[Product, int], Largest] = largest_by_numpy
    threads: int = 1

    @cached_property
    def _all_votes(self) -> Csr:
        first, *others = self.votes.values()
        return vstack([first, *others], format="csr") if others else first

    def best(self, tastes: ByKind, barred: Csr, allowed: np.ndarray, length: int) -> Largest:
        """Each user's items with the highest positive scores. `barred` has those never to list for that user."""
        product = Product(side_by_side([tastes[kind] for kind in self.votes]), self._all_votes, barred, allowed)
        if not (low_rank := self.low_rank):
            return self.largest(product, length)
        items, scores = self.largest(product, max(length, CANDIDATES))

        def rescore(rows: slice) -> np.ndarray:
            taste = tastes["item"][rows] if len(items) > ROWS_PER_PIECE else tastes["item"]
            return keys_of((scores[rows] + low_rank.scores(taste, items[rows])) * (scores[rows] > 0), items[rows])

        pieces = [slice(start, start + ROWS_PER_PIECE) for start in range(0, max(len(items), 1), ROWS_PER_PIECE)]
        return from_keys(np.concatenate(in_parallel(rescore, pieces, self.threads)), length)

    def terms(self, kind: str, voters: np.ndarray, tastes: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Voters × items: what each of one user's voters of this kind adds to the score of each of these items."""
        votes = self.votes[kind]
        entries, rows = entries_of(votes, voters)
        columns = np.full(votes.shape[1], len(items), np.int32)
        columns[items] = np.arange(len(items))
        links = np.zeros((len(voters), len(items) + 1))
        links[rows, columns[votes.indices[entries]]] = votes.data[entries]
        if kind == "item" and self.low_rank:
            links[:, :-1] += self.low_rank.between(voters, items)
        return links[:, :-1] * tastes[:, None]
