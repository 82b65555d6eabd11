"""Fits the votes of a job with no `measure`, from the methods in `models`."""

from dataclasses import replace
from functools import cached_property, lru_cache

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

TRENDING_ITEMS = 300
# Which links an item keeps depends little on `target_power`. They are selected at the nearer of these, and rescaled.
SELECTING_POWERS = (0.3, 0.75)


class VoteFitter:
    """It keeps its latest fits, so that trying settings one after another repeats little."""

    def __init__(self, matrix: Matrix, scale: RatingScale, searcher: Searcher, recommend_seen: bool) -> None:
        self.matrix, self.searcher, self.recommend_seen = matrix, searcher, recommend_seen
        self.popularity, self.liking = column_counts(matrix.ratings), scale.liking(matrix.ratings.data)
        self._values, self._walk = lru_cache(2)(self._fit_values), lru_cache(3)(self._fit_walk)
        self._ease, self._regression = lru_cache(1)(self._fit_ease), lru_cache(3)(self._fit_regression)
        self._sequences, self._low_rank = lru_cache(1)(self._fit_sequences), lru_cache(1)(self._fit_low_rank)
        self._links, self.recent = lru_cache(2)(self._mix_links), lru_cache(2)(self._recent)

    def __call__(self, choices: Choices) -> tuple[ByKind, LowRank | None]:
        links = self._links(replace(choices, source_power=0, recency_power=0, trend_weight=0, low_rank_weight=0))
        votes, rare = {"item": links}, rarity(self.popularity, choices)
        values = self._values(choices.liking_power)
        worth = worth_of_a_rating(values.sum(axis=0) * rare, links, self.liking.sum())
        if choices.half_life:
            recent = self.recent(choices.half_life)
            items = np.argsort(-recent, kind="stable")[: min(TRENDING_ITEMS, np.count_nonzero(recent))]
            weights = choices.trend_weight * worth * recent[items] / recent.sum()
            votes["trend"] = one_row(weights.astype(np.float32), items.astype(np.int32), len(recent))
        if self.recommend_seen:
            votes["repeat"] = repeat_votes(len(rare), choices.repeat_weight * worth)
        if not choices.low_rank_weight:
            return votes, None
        fitted = self._low_rank(choices.liking_power)
        # The taste carries the walk's damping of popular items, and the low-rank links have their own.
        sources, targets = fitted.sources / rare, fitted.targets * self._lift(choices)
        fitted = fitted._replace(sources=sources.astype(np.float32), targets=targets.astype(np.float32))
        return votes, fitted.scaled_like(links, self.popularity, choices.low_rank_weight)

    def _mix_links(self, choices: Choices) -> Csr:
        selecting = min(SELECTING_POWERS, key=lambda power: abs(power - choices.target_power))
        rescaling = self._damping(choices.target_power - selecting)
        walk = choices.liking_power, choices.activity_power, selecting
        if choices.regression_penalty:
            links = self._regression(choices.regression_penalty, walk, choices.target_power)
        else:
            links = _by_target(self._walk(*walk), rescaling)
        if share := choices.sequence_share:
            after = _by_target(self._sequences(selecting), rescaling)
            handed_on = share * shares(after) * positive_sums(links).repeat(lengths(after))
            links = as_float32(links, (1 - share) * links.data) + as_float32(after, handed_on)
        return _by_target(links, self._lift(choices)) if choices.lift_power else links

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

    def _fit_regression(self, penalty: float, walk: tuple[float, float, float], target_power: float) -> Csr:
        walked = _by_target(self._walk(*walk), self._damping(target_power - walk[2]))
        return self._ease(walk[0]).links(penalty, walked)

    def _fit_sequences(self, target_power: float) -> Csr:
        return sequence_links(self.searcher, self.matrix.ratings, self.matrix.last_times, self._damping(target_power))

    def _fit_low_rank(self, liking_power: float) -> LowRank:
        return fit_low_rank(self._values(liking_power), self.popularity, self.searcher.options.threads)


def repeat_votes(items: int, weight: float) -> Csr:
    """Each item's vote for itself."""
    return diags_array(np.full(items, weight, np.float32), format="csr")


def _by_target(links: Csr, factors: np.ndarray) -> Csr:
    return as_float32(links, links.data * factors.astype(np.float32)[links.indices])
