"""Chooses a job's settings on a seeded part of its own ratings, held out from the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.sparse import Csr, column_counts, filter_entries, lengths, row_codes
from nearkin.tasks.evaluate import metrics
from nearkin.tasks.ratings.choices import Choices
from nearkin.tasks.ratings.models.baseline import Baseline, add_factors, fit_biases
from nearkin.tasks.ratings.models.evidence import liking, of_regression, of_walk, walk_links
from nearkin.tasks.ratings.models.predictions import Predictor
from nearkin.tasks.ratings.search import measures
from nearkin.tasks.ratings.search.searcher import Searcher, all_links
from nearkin.tasks.ratings.top_lists import top_lists

# With fewer ratings a held-out score is noise. More than the most add time and no knowledge.
FEWEST_RATINGS, MOST_RATINGS = 2_000, 500_000
MOST_USERS = 10_000
HELD_OUT = 0.15
ROUNDS = 3
# Factors take longer than all the rest, so they must cut the error by this share.
FACTOR_GAIN = 0.002
# The regression is tuned only where its first try comes within this share of the walk.
REGRESSION_CHANCE = 0.05


def choose(job: RatingsJob, ratings: Csr, searcher: Searcher) -> Choices:
    if job.measure:
        return Choices(damping=0)
    if ratings.nnz < FEWEST_RATINGS:
        # In a small sheet, what someone rated says little, and how they rated it says much.
        return Choices(liking_power=4 if job.ratings.explicit else 1)
    choices = Choices()
    training, held = _split(ratings)
    if job.ratings.explicit:
        choices = _for_predictions(job, training, held, searcher, choices)
    return _for_top_lists(training, held, searcher, choices) if job.recommend else choices


def _split(ratings: Csr) -> tuple[Csr, Csr]:
    random = np.random.default_rng(0)
    ratings = ratings[np.flatnonzero(lengths(ratings))]
    if ratings.nnz > MOST_RATINGS:
        count = -(-ratings.shape[0] * MOST_RATINGS // ratings.nnz)
        ratings = ratings[np.sort(random.choice(ratings.shape[0], count, replace=False))]
    held = random.random(ratings.nnz) < HELD_OUT
    return filter_entries(ratings, ~held), filter_entries(ratings, held)


def _descend(choices: Choices, steps: Mapping[str, Sequence[float]], loss: Callable[[Choices], float]) -> Choices:
    """Moves one setting at a time along its values, for as long as the loss falls."""
    loss = cache(loss)
    for name, values in [*steps.items()] * ROUNDS:
        start = values.index(getattr(choices, name))
        for way in (values[start + 1 :], values[:start][::-1]):
            before = choices
            for value in way:
                moved = replace(choices, **{name: value})
                if loss(moved) >= loss(choices):
                    break
                choices = moved
            if choices != before:
                break
    return choices


def _for_predictions(job: RatingsJob, training: Csr, held: Csr, searcher: Searcher, choices: Choices) -> Choices:
    users, items = row_codes(held), held.indices

    def error(baseline: Baseline) -> float:
        return metrics.rmse(baseline(users, items), held.data)

    shrinkages = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)
    choices = _descend(
        choices,
        {"user_shrinkage": shrinkages, "item_shrinkage": shrinkages},
        lambda tried: error(fit_biases(training, tried.user_shrinkage, tried.item_shrinkage)),
    )
    biases = baseline = fit_biases(training, choices.user_shrinkage, choices.item_shrinkage)
    best = np.inf
    for penalty in (24, 12, 6, 3, 1.5):
        factored = add_factors(biases, training, penalty)
        if error(factored) > best * (1 + FACTOR_GAIN / 10):
            break
        best = error(factored)
        if best < error(biases) * (1 - FACTOR_GAIN):
            baseline, choices = factored, replace(choices, factor_penalty=penalty)

    vectors = measures.vectors(job, training, biases)
    links = all_links(searcher.nearest(measures.comparison(job, vectors)), vectors.shape[0], job.k)
    predictions = Predictor(searcher, training, baseline, links, job.neighbours_of)(users, items)
    damping = min(
        (0.01, 0.03, 0.1, 0.3, 1, 3, 10), key=lambda tried: metrics.rmse(predictions.damped(tried), held.data)
    )
    return replace(choices, damping=damping)


def _for_top_lists(training: Csr, held: Csr, searcher: Searcher, choices: Choices) -> Choices:
    users = np.flatnonzero((lengths(training) > 0) & (lengths(held) > 0)).astype(np.int32)
    if not len(users):
        return choices
    users = users[:: -(-len(users) // MOST_USERS)]
    # An item that the user went on to like is worth more than one that the user merely rated.
    liked, gains, popularity = liking(training), liking(held), column_counts(training)
    links = lru_cache(2)(lambda tried: walk_links(searcher, liked, tried))

    @cache
    def loss(tried: Choices) -> float:
        walked = links(replace(tried, source_power=0, regression_penalty=None))
        evidence = (of_regression if tried.regression_penalty else of_walk)(liked, walked, tried)
        lists = pa.concat_tables(top_lists(searcher, training, [evidence], popularity, 10, users))
        return -metrics.accuracy(metrics.ranks(lists, training.shape), gains, users, 10)["nDCG"]

    likings = {"liking_power": (0.125, 0.25, 0.5, 1, 2, 4)} if np.ptp(training.data) else {}
    steps = {
        "target_power": (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9),
        "source_power": (0, 0.25, 0.5, 0.75, 1),
        "activity_power": (0, 0.5, 1),
    }
    walk = _descend(choices, {**likings, **steps}, loss)
    regression = replace(walk, regression_penalty=3)
    if loss(regression) < loss(walk) * (1 - REGRESSION_CHANCE):
        regression = _descend(regression, {"regression_penalty": (0.3, 1, 3, 10, 30, 100), **likings}, loss)
    return min(walk, regression, key=loss)
