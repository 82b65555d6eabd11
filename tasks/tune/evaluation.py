"""Scores a neighbours job's lists: how right they are, and how near, varied and widely spread."""

import numpy as np

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import ranges, to_numpy
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import Csr, column_counts, lengths, row_codes
from nearkin.tasks.evaluate.evaluation import Evaluation, Figures, Section
from nearkin.tasks.evaluate.metrics import novelty
from nearkin.tasks.neighbours.target_distance import TargetDistance
from nearkin.tasks.tune.evidence import Evidence
from nearkin.tasks.tune.study import Study
from nearkin.tasks.tune.truth import Matches, ranks

DIVERSITY_PAIRS = 500_000
"""About how many pairs of targets are scored. They come from whole lists, of a random sample of the sources."""


def evaluate_lists(job: NeighboursJob, evidence: Evidence, k: int | None, options: Options) -> Evaluation:
    """`k` cuts the lists at another length than the job's, from the job's own pool."""
    study = Study(job, evidence, options)
    lengths_of_lists = {"k": k or job.k, "pool": max(job.pool_size, k or 0)}
    # `capacity` is shared out over all the sources at once, so it means nothing for a sample of them.
    job, trial = study.job.model_copy(update=lengths_of_lists | {"capacity": None}), study.whole
    truth = study.truth(trial) if evidence.given else None
    rows = (trial.allowing(truth) if truth else trial).rows(job)
    lists = {name: ranks(table, trial.shape) for name, table in rows.items()}

    sections = []
    if truth:
        scores = {name: truth.scores(table, job.k) for name, table in rows.items()}
        held = study.held_out(trial)[truth.judged]
        headings = {
            "all": f"Means over the {len(held):,} sources with a known answer",
            "held out": f"Over the {held.sum():,} of them that `nearkin tune` holds out",
        }
        for title, among in {"all": np.ones(len(held), bool), "held out": held}.items():
            means = {name: {key: _mean(own[among]) for key, own in each.items()} for name, each in scores.items()}
            sections.append(Section(headings[title], means, {"title": title, "sources": int(among.sum())}))

    between = TargetDistance(job, trial.prepared, options)
    popular = truth.known if isinstance(truth, Matches) else lists["neighbours"]
    shapes: Figures = {}
    for name, listed in lists.items():
        shapes[name] = {
            "distance": _mean(to_numpy(rows[name]["distance"])),
            **({"boost": _mean(to_numpy(trial.prepared["boost"][0])[listed.indices])} if job.boost else {}),
            "diversity": _diversity(listed, between),
            "novelty": novelty(listed, popular) if listed.nnz else None,
            "coverage": _mean(column_counts(listed) > 0),
        }
    sources, targets = trial.shape
    heading = f"The lists of {'all' if sources == study.source_count else 'a sample of'} {sources:,} sources"
    sections.append(Section(heading, shapes, {"title": "lists", "sources": sources}))
    notes = [*study.notes, f"Lists of up to {job.k:,} from {targets:,} targets, for {study.source_count:,} sources."]
    return Evaluation(job.k, {"sources": study.source_count, "targets": targets}, notes, sections)


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None


def _diversity(listed: Csr, between: TargetDistance) -> float | None:
    """The mean over the lists of the mean distance between two of a list's targets."""
    sizes = lengths(listed).astype(np.int64)
    pairs = sizes * (sizes - 1) // 2
    listed = listed[: 1 + np.searchsorted(np.cumsum(pairs), DIVERSITY_PAIRS)]
    owners = row_codes(listed)
    earlier = np.arange(listed.nnz) - listed.indptr[owners]
    distances = between(listed.indices[ranges(listed.indptr[owners], earlier)], listed.indices.repeat(earlier))
    sums = np.bincount(owners.repeat(earlier), distances)
    counted = np.flatnonzero(pairs[: len(sums)])
    return _mean(sums[counted] / pairs[counted])
