"""Chooses the settings of top lists, by their nDCG@10 on held-out ratings."""

from dataclasses import replace
from functools import cache

import numpy as np

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.sparse import from_ordered, with_data
from nearkin.tasks.evaluate import metrics
from nearkin.tasks.ratings.choices import Choices
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.lists.scorer import ItemScorer
from nearkin.tasks.ratings.lists.votes import VoteFitter
from nearkin.tasks.ratings.models.ease import regressed_items
from nearkin.tasks.ratings.models.liking import RatingScale
from nearkin.tasks.ratings.models.taste import tastes_of
from nearkin.tasks.ratings.search.searcher import Searcher
from nearkin.tasks.ratings.tuning.descent import Grid, descend
from nearkin.tasks.ratings.tuning.holdout import Holdout, latest_holdout, random_holdout

LENGTH, FEWEST_LISTS = 10, 20
# Finding an item that the user went on to dislike is worth next to nothing.
DISLIKE_GAIN = 0.01
LIKING: Grid = {"liking_power": (0.125, 0.25, 0.5, 1, 2, 4)}
WALK: Grid = {"target_power": (0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9), "source_power": (0, 0.25, 0.5, 0.75, 1)}
ACTIVITY: Grid = {"activity_power": (0, 0.5, 1)}
REGRESSION: Grid = {"regression_penalty": (0.3, 0.6, 1.25, 2.5, 5, 10, 20, 40, 80)}
WALK_SHARE: Grid = {"walk_share": (0, 0.25, 0.5)}
LOW_RANK: Grid = {"low_rank_weight": (0.125, 0.25, 0.5, 1, 2, 4)}
POPULARITY: Grid = {"popularity_weight": (0, 0.2, 1, 3, 10, 30, 100)}
REPEATS: Grid = {"repeat_weight": tuple(4.0**power for power in range(-5, 3))}
TREND: Grid = {
    "half_life": tuple(2.0**power for power in range(-9, 0)),
    **POPULARITY,
    "lift_power": (0, 0.25, 0.5, 0.75, 1),
}
ORDER: Grid = {
    "sequence_weight": (0, *(2.0**power for power in range(-4, 5))),
    "sequence_decay": (0.2, 0.5, 0.75, 0.95),
    "sequence_recency_power": (0.5, 1, 1.5, 2, 3),
    "recency_power": (0, 0.5, 1, 1.5, 2),
}
# In standard errors: what a step must gain, and what time must gain to be used at all.
SOME_GAIN, CLEAR_GAIN = 0.5, 2
# Where EASE's items have less than this share of the ratings, the walk and low-rank links are tried beside it.
LONG_TAIL_BELOW = 0.6


class ListTrials:
    """Scores settings on one holdout."""

    def __init__(self, holdout: Holdout, scale: RatingScale, searcher: Searcher, recommend_seen: bool) -> None:
        self.holdout, self.scale, self.searcher = holdout, scale, searcher
        self.fitter = VoteFitter(holdout.training, scale, searcher, recommend_seen)
        self.barred = scale.barred(holdout.known, recommend_seen)
        # An item that the user went on to like is worth more than one that the user merely rated.
        held = holdout.held
        self.gains = with_data(held, scale.liking(held.data) * np.where(held.data < scale.middle, DISLIKE_GAIN, 1))
        self.ndcgs = cache(self._ndcgs)

    def _ndcgs(self, choices: Choices) -> np.ndarray:
        (_, known, later, held), (votes, low_rank) = self.holdout, self.fitter(choices)
        tastes = tastes_of(known, later, votes, self.scale, self.fitter.popularity, choices)
        scorer = ItemScorer(votes, low_rank, self.searcher.largest, self.searcher.options.threads)
        items, scores = scorer.best(tastes, self.barred, np.ones(held.shape[1], bool), LENGTH)
        rows, places = np.nonzero(scores > 0)
        ranks = from_ordered(places + 1, rows, items[rows, places], held.shape)
        return metrics.accuracies(ranks, self.gains, np.arange(held.shape[0]), LENGTH)[2]

    def beats(self, choices: Choices, other: Choices, by: float = SOME_GAIN) -> bool:
        """Whether the mean gain over the same lists exceeds this many of its standard errors."""
        gains = self.ndcgs(choices) - self.ndcgs(other)
        return gains.mean() > by * gains.std() / np.sqrt(len(gains))


def choose_for_lists(
    job: RatingsJob, matrix: Matrix, searcher: Searcher, choices: Choices, *, time_alone: bool = False
) -> Choices:
    """With `time_alone`, the settings that do not concern time stay as they are."""
    scale = RatingScale.of(matrix.ratings.data, job.ratings.explicit)
    holdout = latest_holdout(matrix, job.recommend_seen) if matrix.history else None
    if holdout and holdout.held.shape[0] >= FEWEST_LISTS:
        trials = ListTrials(holdout, scale, searcher, job.recommend_seen)
        with trials.fitter:
            timed, grid = _with_time(trials, choices, REPEATS if job.recommend_seen else {})
            if time_alone:
                return timed
            if grid:
                return descend(_with_links(trials, timed), grid, trials.beats)
    # Where time says nothing, a random part is the larger and steadier test.
    if time_alone or (at_random := random_holdout(matrix)).held.shape[0] < FEWEST_LISTS:
        return choices
    trials = ListTrials(at_random, scale, searcher, recommend_seen=False)
    with trials.fitter:
        return _with_links(trials, choices)


def _with_time(trials: ListTrials, choices: Choices, grid: Grid) -> tuple[Choices, Grid]:
    """Turns on each use of time that clearly helps. Returns the settings, and the grid with those that are in use."""
    choices = descend(choices, grid, trials.beats)
    trend = descend(replace(choices, half_life=2.0**-5, popularity_weight=1, lift_power=0.5), TREND, trials.beats)
    # Popularity may help whether it is recent or not, and then it is no use of time.
    if all(trials.beats(trend, other, CLEAR_GAIN) for other in (choices, replace(trend, half_life=np.inf))):
        choices, grid = trend, {**grid, **TREND}
    order = descend(replace(choices, sequence_weight=0.5), ORDER, trials.beats)
    if trials.beats(order, choices, CLEAR_GAIN):
        choices, grid = order, {**grid, **ORDER}
    return choices, grid


def _with_links(trials: ListTrials, choices: Choices) -> Choices:
    """Tunes the walk, and then adds EASE and low-rank links where they help."""
    beats, popularity = trials.beats, trials.fitter.popularity
    liking = LIKING if len(trials.scale.levels) > 1 else {}
    has_long_tail = popularity[regressed_items(popularity)].sum() < LONG_TAIL_BELOW * popularity.sum()
    walk = descend(choices, {**WALK, **liking, **ACTIVITY} if has_long_tail else WALK, beats)
    if has_long_tail:
        start, grid = replace(walk, regression_penalty=1.25, walk_share=0.25), {**REGRESSION, **WALK_SHARE}
    else:
        start, grid = replace(walk, regression_penalty=5), {**REGRESSION}
    best = descend(start, {**POPULARITY, **grid, **liking}, beats)
    # EASE does better on most data, so a narrow lead of the walk is mostly luck.
    best = walk if beats(walk, best, CLEAR_GAIN) else best
    if has_long_tail:
        tried = descend(replace(best, low_rank_weight=0.5), LOW_RANK, beats)
        best = descend(tried, {"target_power": WALK["target_power"]}, beats) if beats(tried, best) else best
    return best
