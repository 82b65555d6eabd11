"""Each user's top list: the best-scored items, filled up with popular ones, and then picked from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.arrays import ranges
from nearkin.tasks.common.sparse import Csr, entries_of, lengths
from nearkin.tasks.ratings.lists.scorer import ItemScorer
from nearkin.tasks.ratings.models.taste import ByKind

BASES = ("ratings", "blend", "content", "trending", "popular")
# The shares of a score from which the basis is `blend`, `content`, and `popular` or `trending`.
SOME, NEARLY_ALL, MOST = 0.05, 0.95, 0.5


class Listed(NamedTuple):
    """The places of some users' lists, in the order of user and rank."""

    rows: np.ndarray
    """The user's place among those asked for."""
    items: np.ndarray
    ranks: np.ndarray
    scores: np.ndarray
    """At most 0 for an item that is there for its popularity alone."""


Pick = Callable[[Listed, int], Listed]
"""From the users' pools to lists of at most this length."""


@dataclass(frozen=True)
class TopLists:
    scorer: ItemScorer | None
    """None for the popular items alone."""
    popularity: np.ndarray
    allowed: np.ndarray
    """For each item, whether it may be listed."""
    popular_basis: str = "popular"
    """The basis of a score that comes mostly from the votes for popular items."""
    pick: Pick | None = None
    pool_for: Callable[[int], int] = int
    """From a list's length to its pool's."""

    def __call__(self, tastes: ByKind, barred: Csr, length: int) -> Listed:
        """`tastes` and `barred` have a row for each user. `barred` has the items never to list for that user."""
        pool = min(max(length, self.pool_for(length)), len(self.allowed))
        if self.scorer:
            items, scores = self.scorer.best(tastes, barred, self.allowed, pool)
            items, scores = np.where(scores > 0, items, -1), scores.astype(float)
        else:
            items, scores = np.full((barred.shape[0], pool), -1, np.int32), np.zeros((barred.shape[0], pool))
        if len(short := np.flatnonzero(items[:, -1] < 0)):
            self._fill(items, scores, short, barred)
        rows, places = np.nonzero(items >= 0)
        listed = Listed(rows, items[rows, places], (places + 1).astype(np.int32), scores[rows, places])
        return self.pick(listed, length) if self.pick else listed

    @cached_property
    def _popular(self) -> np.ndarray:
        items = np.flatnonzero(self.allowed & (self.popularity > 0))
        return items[np.argsort(-self.popularity[items], kind="stable")]

    @cached_property
    def _popular_votes(self) -> np.ndarray:
        assert self.scorer
        return self.scorer.votes["popular"].toarray()[0]

    def _fill(self, items: np.ndarray, scores: np.ndarray, short: np.ndarray, barred: Csr) -> None:
        """Puts the most popular items that are neither barred nor listed in the empty places of the `short` rows."""
        if not len(self._popular):
            return
        width, (entries, owners), listed = len(self.allowed), entries_of(barred, short), items[short]
        own = np.arange(len(short))[:, None] * width + listed
        taken = np.concatenate([owners * width + barred.indices[entries], own[listed >= 0]])
        reach = np.minimum(lengths(barred)[short] + items.shape[1], len(self._popular))
        owners, offered = np.arange(len(short)).repeat(reach), self._popular[ranges(np.zeros_like(reach), reach)]
        free = ~np.isin(owners * width + offered, taken)
        owners, offered = owners[free], offered[free]
        places = (listed >= 0).sum(axis=1)[owners] + np.arange(len(owners)) - np.searchsorted(owners, owners)
        fits = places < items.shape[1]
        at = short[owners[fits]], places[fits]
        items[at], scores[at] = offered[fits], self.popularity[offered[fits]] / self.popularity[self._popular[0]] - 1

    def bases(self, tastes: ByKind, listed: Listed) -> np.ndarray:
        """What each place's score rests on, as its place in BASES."""
        bases = np.zeros(len(listed.items), np.int8)
        votes = self.scorer.votes if self.scorer and len(bases) else {}
        if kinds := [kind for kind in ("content", "profile") if kind in votes]:
            by_content = sum((tastes[kind] @ votes[kind])[listed.rows, listed.items] for kind in kinds)
            bases += np.add(by_content > SOME * listed.scores, by_content > NEARLY_ALL * listed.scores, dtype=np.int8)
        if "popular" in votes:
            bases[self._popular_votes[listed.items] > MOST * listed.scores] = BASES.index(self.popular_basis)
        bases[listed.scores <= 0] = BASES.index("popular")
        return bases
