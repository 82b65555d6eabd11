"""Chooses a job's settings on a part of its own ratings, held out from the rest."""

from dataclasses import replace

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.ratings.choices import NAMED_MEASURE, Choices
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.search.searcher import Searcher
from nearkin.tasks.ratings.tuning.holdout import sample_of
from nearkin.tasks.ratings.tuning.lists import choose_for_lists
from nearkin.tasks.ratings.tuning.predictions import choose_for_predictions

# With fewer ratings a held-out score is noise, unless time makes a clear difference.
FEWEST_RATINGS = 2_000
# With fewer bytes, the settings of lists and of predictions are chosen one after the other.
SIDE_BY_SIDE_MEMORY = 2 * 10**9


def choose(job: RatingsJob, matrix: Matrix, searcher: Searcher) -> Choices:
    if job.measure:
        return NAMED_MEASURE
    if matrix.ratings.nnz < FEWEST_RATINGS:
        # In a small sheet, what someone rated says little, and how they rated it says much.
        fixed = Choices(liking_power=4 if job.ratings.explicit else 1, source_power=0.5)
        return choose_for_lists(job, matrix, searcher, fixed, time_alone=True) if job.recommend else fixed
    sample = sample_of(matrix)
    # Some twenty settings are tried, each on most of the users.
    searcher.expect(20 * matrix.ratings.shape[0] * bool(job.recommend))
    for_lists, for_predictions = in_parallel(
        lambda part: part(),
        [
            lambda: choose_for_lists(job, sample, searcher, Choices()) if job.recommend else Choices(),
            lambda: choose_for_predictions(job, sample, searcher) if job.ratings.explicit else Choices(),
        ],
        searcher.options.threads if searcher.options.memory >= SIDE_BY_SIDE_MEMORY else 1,
    )
    names = "user_shrinkage", "item_shrinkage", "factor_penalty", "damping"
    return replace(for_lists, **{name: getattr(for_predictions, name) for name in names})
