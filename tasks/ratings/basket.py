"""The top list for a set of items that is no user's, by the same scores and predictions as a run's."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack

from nearkin.tasks.common.sparse import Csr, entries_of, from_ordered, lengths, numbers, one_row
from nearkin.tasks.ratings import measures
from nearkin.tasks.ratings.fitted import Fitted
from nearkin.tasks.ratings.lists.top_lists import Listed
from nearkin.tasks.ratings.models.baseline import Baseline, user_bias
from nearkin.tasks.ratings.models.factors import user_factors
from nearkin.tasks.ratings.models.predictions import Predictions
from nearkin.tasks.ratings.models.taste import ByKind, tastes_of
from nearkin.tasks.ratings.search.searcher import Searcher


class BasketList(NamedTuple):
    listed: Listed
    bases: np.ndarray
    predictions: Predictions | None
    tastes: ByKind
    """Each has one row."""


class Baskets:
    def __init__(self, fitted: Fitted) -> None:
        self.fitted, self.job, self.width = fitted, fitted.job, fitted.shape[1]
        self.counts = numbers(fitted.items["ratings"])
        self.lists = replace(fitted.popular_lists, scorer=fitted.scorer)

    def __call__(self, items: np.ndarray, ratings: np.ndarray, length: int, allowed: np.ndarray | None) -> BasketList:
        """`items` rise. One with NaN for its rating counts as a top rating, and plays no part in predictions."""
        fitted, rated = self.fitted, ~np.isnan(ratings)
        basket = one_row(np.where(rated, ratings, fitted.scale.levels[-1]), items, self.width)
        lists = self.lists if len(items) else fitted.popular_lists
        if allowed is not None:
            lists = replace(lists, allowed=lists.allowed & allowed)
        baseline = self._baseline(items[rated], ratings[rated]) if fitted.predictor else None
        asks_users = self.job.neighbours_of == "users" and self.job.uses_neighbours
        neighbours = self._neighbours(basket) if asks_users else None

        kinds = lists.scorer.votes if lists.scorer else {}
        tastes = tastes_of(basket, None, kinds, fitted.scale, self.counts, fitted.choices)
        for kind in kinds.keys() - tastes.keys():
            tastes[kind] = neighbours if kind == "user" else Csr((1, fitted.shape[0]), dtype=np.float32)
        listed = lists(tastes, fitted.scale.barred(basket, self.job.recommend_seen), length)

        predictions = None
        if (predictor := fitted.predictor) and baseline:
            if neighbours is not None:
                predictor = replace(predictor, baseline=baseline, links=neighbours)
            else:
                deviations = ratings[rated] - baseline(np.zeros(rated.sum(), int), items[rated])
                predictor = replace(predictor, baseline=baseline, pairs=items[rated], deviations=deviations)
            predictions = predictor(listed.rows, listed.items)
        return BasketList(listed, lists.bases(tastes, listed), predictions, tastes)

    def _baseline(self, items: np.ndarray, ratings: np.ndarray) -> Baseline:
        """With the basket as its only user."""
        baseline, choices = self.fitted.baseline, self.fitted.choices
        user = np.zeros((1, baseline.users.shape[1]))
        user[0, 0] = user_bias(baseline, items, ratings, choices.user_shrinkage)
        if choices.factor_penalty:
            residuals = ratings - baseline.mean - user[0, 0] - baseline.items[items, 0]
            user[0, 1:] = user_factors(baseline.items[items, 1:], residuals, choices.factor_penalty)
        return Baseline(baseline.mean, user, baseline.items)

    def _neighbours(self, basket: Csr) -> Csr:
        """One row: the weights of the users nearest to the basket. A user with just these ratings stands in for it."""
        fitted, ratings = self.fitted, self.fitted.ratings
        count = ratings.shape[0]
        if not basket.nnz:
            return Csr((1, count))
        users = np.flatnonzero(lengths(ratings) == basket.nnz)
        entries = entries_of(ratings, users)[0].reshape(len(users), basket.nnz)
        same = users[
            ((ratings.indices[entries] == basket.indices) & (ratings.data[entries] == basket.data)).all(axis=1)
        ]
        if len(same):
            return fitted.links[same[:1]]
        own = user_bias(fitted.biases, basket.indices, basket.data, fitted.choices.user_shrinkage)
        biases = replace(fitted.biases, users=np.insert(fitted.biases.users, count, own, axis=0))
        vectors = measures.vectors(self.job, vstack([ratings, basket], format="csr"), biases)
        with Searcher(replace(fitted.options, engine="sql")) as searcher:
            pairs = searcher.nearest(measures.comparison(self.job, vectors))(np.array([count], np.int32))
        weights = numbers(pairs["weight"])
        near = weights > 0
        return from_ordered(weights[near], np.zeros(near.sum(), int), numbers(pairs["target"])[near], (1, count))
