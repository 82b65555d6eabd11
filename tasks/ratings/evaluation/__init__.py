"""Scores a ratings job on held-out ratings, beside simple baselines. The job sees the training part alone."""

from collections.abc import Callable

import numpy as np

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.database import connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import Csr, filter_entries
from nearkin.tasks.evaluate.evaluation import Evaluation
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.evaluation.lists import list_sections
from nearkin.tasks.ratings.evaluation.predictions import prediction_sections
from nearkin.tasks.ratings.fitted import Fitted
from nearkin.tasks.ratings.model import Model
from nearkin.tasks.ratings.search.searcher import Searcher
from nearkin.tasks.ratings.work import RatingsWork


def evaluate_job(
    job: RatingsJob,
    split: Callable[[Matrix], np.ndarray],
    k: int | None = None,
    options: Options | None = None,
    *,
    apart: bool = False,
    by_time: bool = False,
) -> Evaluation:
    """`split` says for each rating whether it is in the test part.

    With `apart`, and for any job that blends, warm and cold items and users are also scored apart.
    `by_time` says that the test part is the later one, so that training is to know nothing of later repeats.
    """
    options, apart, k = options or Options(), apart or job.blends, k or job.recommend or 10
    # Only a split by time holds out what a user chose again.
    job = job.model_copy(update={"recommend": k, "recommend_seen": job.recommend_seen and by_time})
    with connect(options) as db:
        work = RatingsWork(job, db, options)
        work.ingest()
        work.validate()
        training, held = _parts(work.matrix, split(work.matrix), by_time, job.recommend_seen)
        model = Model(job, training, work.alike, Searcher(options))
        links = model.links()
        fitted = Fitted(job, work.tables_of(model, links), options)
    sections = [*prediction_sections(model, links, held, apart)] if model.predicts else []
    sections += list_sections(fitted, training, held, apart)
    counts = {"training": training.ratings.nnz, "held_out": held.nnz}
    note = f"Trained on {training.ratings.nnz:,} ratings and tested on {'the latest ' * by_time}{held.nnz:,}."
    return Evaluation(k, counts, [note], sections)


def _parts(matrix: Matrix, held_out: np.ndarray, by_time: bool, repeats_count: bool) -> tuple[Matrix, Csr]:
    known = int((~held_out).sum())
    training = matrix.only(~held_out) if known else None
    if training and by_time and training.history:
        cut = training.history.firsts.max()
        training, held_out = training.until(cut), held_out | (repeats_count & (matrix.last_times > cut))
    if not training or not held_out.any():
        raise JobError(
            f"The split leaves {known:,} ratings to train on and {held_out.sum():,} to test on."
            f" Both need some: change --holdout{', or use --split random' * by_time}."
        )
    return training, filter_entries(matrix.ratings, held_out)
