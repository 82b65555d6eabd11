"""Scores a ratings job on held-out ratings, beside simple baselines. The job sees the training part alone."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.database import connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import Csr, column_counts, filter_entries, lengths, pattern, row_codes, with_data
from nearkin.tasks.evaluate import metrics
from nearkin.tasks.evaluate.evaluation import Evaluation, Section
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.model import Model
from nearkin.tasks.ratings.models.baseline import fit_biases
from nearkin.tasks.ratings.models.evidence import Evidence
from nearkin.tasks.ratings.search.searcher import Searcher
from nearkin.tasks.ratings.top_lists import top_lists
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
    options, apart = options or Options(), apart or job.blends
    with connect(options) as db:
        work = RatingsWork(job, db, options)
        work.ingest()
        work.validate()
        matrix, held_out, alike, allowed = work.matrix, split(work.matrix), work.alike, work.allowed
    known = matrix.ratings
    if by_time and matrix.history:
        known = with_data(known, matrix.history.until(matrix.history.firsts[~held_out].max(initial=0)))
    training, held = filter_entries(known, ~held_out), filter_entries(matrix.ratings, held_out)
    if not training.nnz or not held.nnz:
        raise JobError(
            f"The split leaves {training.nnz:,} ratings to train on and {held.nnz:,} to test on."
            " Both need some: change --holdout."
        )
    k = k or job.recommend or 10
    model = Model(job.model_copy(update={"recommend": k}), training, alike, Searcher(options))
    links = model.links()
    scores = [*_predictions(model, links, held, apart)] if model.predicts else []
    counts = {"training": training.nnz, "held_out": held.nnz}
    notes = [f"Trained on {training.nnz:,} ratings and tested on {held.nnz:,}."]
    return Evaluation(k, counts, notes, [*scores, *_lists(model, links, held, k, apart, allowed)])


def _heading(title: str, part: str) -> str:
    return title if part == "all" else f"{title}, {part}"


def _predictions(model: Model, links: Csr, held: Csr, apart: bool) -> Iterator[Section]:
    training, users, items = model.ratings, row_codes(held), held.indices
    found = model.predictor(links)(users, items)
    biases = fit_biases(training, model.choices.user_shrinkage, model.choices.item_shrinkage)
    methods = {
        "nearkin": found.damped(model.choices.damping),
        "bias": np.clip(biases(users, items), *found.scale),
        "mean": np.full(held.nnz, biases.mean),
    }
    cold_user, cold_item = lengths(training)[users] == 0, column_counts(training)[items] == 0
    parts = {"all": np.ones(held.nnz, bool)}
    if apart:
        parts |= {"warm": ~cold_user & ~cold_item, "cold items": cold_item, "cold users": cold_user}
    for part, wanted in parts.items():
        if count := int(wanted.sum()):
            fell_back, actual = int((found.support[wanted] == 0).sum()), held.data[wanted]
            notes = [
                f"Over {count:,} held-out ratings.",
                f"Neighbours cover {1 - fell_back / count:.1%} of them, and {fell_back:,} fell back to the baseline.",
            ]
            errors = {
                name: {"RMSE": metrics.rmse(values[wanted], actual), "MAE": metrics.mae(values[wanted], actual)}
                for name, values in methods.items()
            }
            about = {"measures": "predictions", "part": part, "counts": {"ratings": count, "fell_back": fell_back}}
            yield Section(_heading("Predictions", part), errors, about, notes)


def _lists(model: Model, links: Csr, held: Csr, k: int, apart: bool, listable: np.ndarray) -> Iterator[Section]:
    training, evidence = model.ratings, model.evidence(links)
    warm_user, warm_item = lengths(training) > 0, column_counts(training) > 0
    every_item = np.ones(training.shape[1], bool)
    parts = {"all": (warm_user, every_item, "with ratings on both sides")}
    if apart:
        parts |= {
            "warm": (warm_user, warm_item, "with ratings on both sides, ranking the items that have training ratings"),
            "cold items": (
                warm_user,
                ~warm_item,
                "with ratings on both sides, ranking the items that have no training rating",
            ),
            "cold users": (~warm_user, every_item, "with no training rating"),
        }
    for part, (wanted, allowed, words) in parts.items():
        allowed = allowed & listable
        relevant = pattern(filter_entries(held, allowed[held.indices]))
        users = np.flatnonzero(wanted & (lengths(relevant) > 0)).astype(np.int32)
        if not len(users):
            continue
        methods: dict[str, Sequence[Evidence]] = {"nearkin": evidence}
        if (allowed & warm_item).any():
            methods["popularity"] = []
        figures, filled = {}, {}
        for name, used in methods.items():
            lists = pa.concat_tables(
                top_lists(model.searcher, training, used, column_counts(training), k, users, allowed)
            )
            listed = metrics.ranks(lists, training.shape)
            filled[name] = metrics.filled(lists)
            figures[name] = metrics.accuracy(listed, relevant, users, k) | {
                "coverage": np.count_nonzero(column_counts(listed)) / allowed.sum(),
                "novelty": metrics.novelty(listed, training),
                "diversity": metrics.diversity(listed, training),
            }
        choices = allowed.sum() - pattern(training)[users] @ allowed
        figures["random"] = metrics.by_chance(lengths(relevant)[users], choices, k)
        counts = {"users": len(users), "items": int(allowed.sum()), "fell_back": filled["nearkin"]}
        notes = [
            f"Over {len(users):,} users {words}. Every held-out item is relevant.",
            f"Coverage is of {counts['items']:,} items, and {counts['fell_back']:,} places fell back to popular ones.",
        ]
        about = {"measures": "top lists", "part": part, "counts": counts}
        yield Section(_heading(f"Top {k}", part), figures, about, notes)
