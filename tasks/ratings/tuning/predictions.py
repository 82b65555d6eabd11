"""Chooses the settings of predictions, by the RMSE of held-out ratings."""

from dataclasses import replace
from functools import cache

import numpy as np

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.sparse import filter_entries, row_codes
from nearkin.tasks.evaluate import metrics
from nearkin.tasks.ratings import measures
from nearkin.tasks.ratings.choices import Choices
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.models.baseline import Baseline, fit_biases
from nearkin.tasks.ratings.models.factors import factor_path
from nearkin.tasks.ratings.models.predictions import Predictor
from nearkin.tasks.ratings.search.searcher import Searcher, all_links
from nearkin.tasks.ratings.tuning.descent import descend
from nearkin.tasks.ratings.tuning.holdout import at_random

SHRINKAGES = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)
PENALTIES, SWEEPS = (24, 12, 6, 3, 1.5), 3
DAMPINGS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10)
# Factors take longer than all the rest, so they must cut the error by this share.
FACTOR_GAIN = 0.002


def choose_for_predictions(job: RatingsJob, matrix: Matrix, searcher: Searcher) -> Choices:
    chosen = at_random(matrix.ratings)
    training, held = filter_entries(matrix.ratings, ~chosen), filter_entries(matrix.ratings, chosen)
    users, items = row_codes(held), held.indices

    def error(baseline: Baseline) -> float:
        return metrics.rmse(baseline(users, items), held.data)

    @cache
    def bias_error(tried: Choices) -> float:
        return error(fit_biases(training, tried.user_shrinkage, tried.item_shrinkage))

    grid = {"user_shrinkage": SHRINKAGES, "item_shrinkage": SHRINKAGES}
    choices = descend(Choices(), grid, lambda tried, other: bias_error(tried) < bias_error(other), rounds=2)
    biases = baseline = fit_biases(training, choices.user_shrinkage, choices.item_shrinkage)
    best = np.inf
    for penalty, factored in zip(PENALTIES, factor_path(biases, training, PENALTIES, SWEEPS), strict=True):
        if error(factored) > best * (1 + FACTOR_GAIN / 10):
            break
        best = error(factored)
        if best < error(biases) * (1 - FACTOR_GAIN):
            baseline, choices = factored, replace(choices, factor_penalty=penalty)

    vectors = measures.vectors(job, training, biases)
    links = all_links(searcher.nearest(measures.comparison(job, vectors)), vectors.shape[0], job.k)
    predictions = Predictor.of(training, baseline, links, job.neighbours_of)(users, items)
    return replace(choices, damping=min(DAMPINGS, key=lambda tried: metrics.rmse(predictions.damped(tried), held.data)))
