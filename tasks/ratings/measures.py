"""Each measure is a way to turn ratings into vectors, in front of one of the formulas in `sql/ratings/score.sql`."""

import numpy as np

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.sparse import Csr, column_counts, narrowed, transposed, with_data
from nearkin.tasks.ratings.models.baseline import Baseline
from nearkin.tasks.ratings.search.comparison import Comparison, among

DEFAULT_SHRINKAGE = 25.0
_FORMULAS = {None: "cosine", "adjusted_cosine": "cosine", "extended_jaccard": "jaccard"}


def vectors(job: RatingsJob, ratings: Csr, biases: Baseline) -> Csr:
    """A row for each item or user, as `neighbours_of` says."""
    if job.measure is None:
        if not job.ratings.explicit:
            values = np.log2(1 + ratings.data)
        elif ratings.nnz and np.ptp(ratings.data):
            values = _without_noise(biases.deviations(ratings).data, ratings)
        else:
            values = np.ones(ratings.nnz)
        # Single precision is ample here, and halves the index.
        ratings = with_data(ratings, (values / (abs(values).max(initial=0) or 1)).astype(np.float32))
    rows = narrowed(ratings) if job.neighbours_of == "users" else transposed(narrowed(ratings))

    if job.measure == "jaccard":
        return with_data(rows, np.ones(rows.nnz, np.int8))
    if job.measure == "adjusted_cosine":
        means = np.ones(rows.shape[0]) @ rows / np.maximum(column_counts(rows), 1)
        return with_data(rows, _without_noise(rows.data - means[rows.indices], rows))
    return rows


def comparison(job: RatingsJob, rows: Csr) -> Comparison:
    shrinkage = job.shrinkage if job.shrinkage is not None else 0.0 if job.measure else DEFAULT_SHRINKAGE
    return among(rows, job.k, _FORMULAS.get(job.measure) or str(job.measure), job.min_overlap, shrinkage)


def _without_noise(differences: np.ndarray, ratings: Csr) -> np.ndarray:
    """What rounding leaves of a rating less its own mean is 0, not a direction for a cosine."""
    return np.where(abs(differences) > 1e-13 * abs(ratings.data.astype(float)), differences, 0)
