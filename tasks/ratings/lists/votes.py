"""Fits the votes of a job with no `measure`, from the methods in `models`."""

from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from scipy.sparse import diags_array

from nearkin.tasks.common.sparse import Csr, as_float32, column_counts, lengths, one_row, shares
from nearkin.tasks.ratings.choices import Choices
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.models import recency
from nearkin.tasks.ratings.models.ease import Ease
from nearkin.tasks.ratings.models.liking import RatingScale
from nearkin.tasks.ratings.models.low_rank import LowRank, fit_low_rank
from nearkin.tasks.ratings.models.rp3beta import walk_links
from nearkin.tasks.ratings.models.sequences import sequence_links
from nearkin.tasks.ratings.models.taste import ByKind, positive_sums, rarity, worth_of_a_rating
from nearkin.tasks.ratings.search.searcher import Searcher

POPULAR_ITEMS = 300
# What came after an item counts half where the item has so many ratings.
SEQUENCE_SHRINKAGE = 10
# Which links an item keeps depends little on `target_power`. They are selected at the nearer of these, and rescaled.
SELECTING_POWERS = (0.3, 0.75)

WalkSettings = tuple[float, float, float]
"""`liking_power`, `activity_power` and `target_power`."""


class VoteFitter:
    """It keeps its latest fits, so that trying settings one after another repeats little."""

    def __init__(self, matrix: Matrix, scale: RatingScale, searcher: Searcher, recommend_seen: bool) -> None:
        self.matrix, self.searcher, self.recommend_seen = matrix, searcher, recommend_seen
        self.popularity, self.liking = column_counts(matrix.ratings), scale.liking(matrix.ratings.data)
        self._values, self._walk = lru_cache(2)(self._fit_values), lru_cache(3)(self._fit_walk)
        self._ease, self._regression = lru_cache(1)(self._fit_ease), lru_cache(3)(self._fit_regression)
        self._sequences, self._low_rank = lru_cache(3)(self._fit_sequences), lru_cache(1)(self._fit_low_rank)
        self._links, self.recent = lru_cache(2)(self._rescaled_walk), lru_cache(2)(self._recent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Frees the fits now. Their caches refer back to it, so they would wait for the garbage collector."""
        vars(self).clear()

    def __call__(self, choices: Choices) -> tuple[ByKind, LowRank | None]:
        links = self._item_links(choices)
        lift = self._lift(choices)
        links = _by_target(links, lift) if choices.lift_power else links
        votes, rare = {"item": links}, rarity(self.popularity, choices)
        values = self._values(choices.liking_power)
        worth = worth_of_a_rating(values.sum(axis=0) * rare, links, self.liking.sum())
        if choices.sequence_weight:
            selecting, rescaling = self._selecting(choices.target_power)
            after = _by_target(self._sequences(choices.sequence_decay, selecting), rescaling * lift)
            trust = (self.popularity / (self.popularity + SEQUENCE_SHRINKAGE)).repeat(lengths(after))
            votes["sequence"] = as_float32(after, choices.sequence_weight * worth * trust * shares(after))
        if choices.popularity_weight:
            recent = self.recent(choices.half_life) if choices.half_life else self.popularity
            items = np.argsort(-recent, kind="stable")[: min(POPULAR_ITEMS, np.count_nonzero(recent))]
            weights = choices.popularity_weight * worth * recent[items] / recent.sum()
            votes["popular"] = one_row(weights.astype(np.float32), items.astype(np.int32), len(recent))
        if self.recommend_seen:
            votes["repeat"] = repeat_votes(len(rare), choices.repeat_weight * worth)
        if not choices.low_rank_weight:
            return votes, None
        fitted = self._low_rank(choices.liking_power)
        # The taste carries the walk's damping of popular items, and the low-rank links have their own.
        sources, targets = fitted.sources / rare, fitted.targets * lift
        fitted = fitted._replace(sources=sources.astype(np.float32), targets=targets.astype(np.float32))
        return votes, fitted.scaled_like(links, self.popularity, choices.low_rank_weight)

    def _item_links(self, choices: Choices) -> Csr:
        settings = choices.liking_power, choices.activity_power, choices.target_power
        if not choices.regression_penalty:
            return self._links(*settings)
        return self._regression(choices.regression_penalty, choices.walk_share, choices.source_power, settings)

    def _selecting(self, target_power: float) -> tuple[float, np.ndarray]:
        """The power to select links at, and the factors by target that then bring them to `target_power`."""
        selecting = min(SELECTING_POWERS, key=lambda power: abs(power - target_power))
        return selecting, self._damping(target_power - selecting)

    def _rescaled_walk(self, liking_power: float, activity_power: float, target_power: float) -> Csr:
        selecting, rescaling = self._selecting(target_power)
        return _by_target(self._walk(liking_power, activity_power, selecting), rescaling)

    def _damping(self, power: float) -> np.ndarray:
        return np.maximum(self.popularity, 1.0) ** -power

    def _lift(self, choices: Choices) -> np.ndarray:
        if not choices.half_life:
            return np.ones(len(self.popularity))
        return recency.lift(self.recent(choices.half_life), self.popularity) ** choices.lift_power

    @cached_property
    def _ages(self) -> np.ndarray:
        return recency.ages(self.matrix.last_times)

    def _recent(self, half_life: float) -> np.ndarray:
        return recency.recent_popularity(self.matrix.ratings, self._ages, half_life)

    def _fit_values(self, liking_power: float) -> Csr:
        return as_float32(self.matrix.ratings, self.liking**liking_power)

    def _fit_walk(self, liking_power: float, activity_power: float, target_power: float) -> Csr:
        return walk_links(self.searcher, self._values(liking_power), activity_power, self._damping(target_power))

    def _fit_ease(self, liking_power: float) -> Ease:
        return Ease(self._values(liking_power), self.popularity)

    def _fit_regression(self, penalty: float, walk_share: float, source_power: float, settings: WalkSettings) -> Csr:
        walk = self._links(*settings)
        links = self._ease(settings[0]).links(penalty, walk)
        if not (walk_share and walk.nnz):
            return links
        walk = as_float32(walk, walk.data * self._damping(source_power).repeat(lengths(walk)))
        ours, theirs = (self.popularity @ positive_sums(part) for part in (links, walk))
        return links * np.float32(1 - walk_share) + walk * np.float32(walk_share * ours / theirs)

    def _fit_sequences(self, decay: float, target_power: float) -> Csr:
        ratings, times = self.matrix.ratings, self.matrix.last_times
        return sequence_links(self.searcher, ratings, times, decay, self._damping(target_power))

    def _fit_low_rank(self, liking_power: float) -> LowRank:
        return fit_low_rank(self._values(liking_power), self.popularity, self.searcher.options.threads)


def repeat_votes(items: int, weight: float) -> Csr:
    """Each item's vote for itself."""
    return diags_array(np.full(items, weight, np.float32), format="csr")


def _by_target(links: Csr, factors: np.ndarray) -> Csr:
    return as_float32(links, links.data * factors.astype(np.float32)[links.indices])
