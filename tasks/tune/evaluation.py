"""Scores a neighbours job's lists: how right they are, and how near, varied and widely spread."""

from dataclasses import dataclass

import numpy as np

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import ranges, to_numpy
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import Csr, column_counts, lengths, row_codes
from nearkin.tasks.evaluate.metrics import novelty
from nearkin.tasks.neighbours.picks.spread import Spread
from nearkin.tasks.tune.evidence import Evidence
from nearkin.tasks.tune.study import Study
from nearkin.tasks.tune.truth import Matches, ranks

DIVERSITY_PAIRS = 500_000
"""About how many pairs of targets are scored. They come from whole lists, of a random sample of the sources."""

Figures = dict[str, dict[str, float | None]]
"""By list (`neighbours`, `picks`) and then by measure. None where there is nothing to take a mean of."""


@dataclass(frozen=True)
class Section:
    title: str
    sources: int
    methods: Figures


@dataclass(frozen=True)
class Evaluation:
    k: int
    sources: int
    targets: int
    notes: list[str]
    """On what was left out."""
    sections: list[Section]


def evaluate_lists(job: NeighboursJob, evidence: Evidence, k: int | None, options: Options) -> Evaluation:
    """`k` cuts the lists at another length than the job's, from the job's own pool."""
    study = Study(job, evidence, options)
    job, trial = study.job.model_copy(update={"k": k or job.k, "pool": max(job.pool_size, k or 0)}), study.whole
    truth = study.truth(trial) if evidence.given else None
    rows = (trial.allowing(truth) if truth else trial).rows(job)
    lists = {name: ranks(table, trial.shape) for name, table in rows.items()}

    sections = []
    if truth:
        scores = {name: truth.scores(listed, job.k) for name, listed in lists.items()}
        held = study.held_out(trial)[truth.judged]
        for title, among in {"all": np.ones(len(held), bool), "held out": held}.items():
            means = {name: {key: _mean(own[among]) for key, own in each.items()} for name, each in scores.items()}
            sections.append(Section(title, int(among.sum()), means))

    spread = Spread(job, trial.prepared, options)
    popular = truth.known if isinstance(truth, Matches) else lists["neighbours"]
    shapes: Figures = {}
    for name, listed in lists.items():
        shapes[name] = {
            "distance": _mean(to_numpy(rows[name]["distance"])),
            **({"boost": _mean(to_numpy(trial.prepared["boost"][0])[listed.indices])} if job.boost else {}),
            "diversity": _diversity(listed, spread),
            "novelty": novelty(listed, popular) if listed.nnz else None,
            "coverage": _mean(column_counts(listed) > 0),
        }
    sections.append(Section("lists", trial.shape[0], shapes))
    return Evaluation(job.k, study.source_count, trial.shape[1], study.notes, sections)


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None


def _diversity(listed: Csr, spread: Spread) -> float | None:
    """The mean over the lists of the mean distance between two of a list's targets."""
    sizes = lengths(listed).astype(np.int64)
    pairs = sizes * (sizes - 1) // 2
    listed = listed[: 1 + np.searchsorted(np.cumsum(pairs), DIVERSITY_PAIRS)]
    owners = row_codes(listed)
    earlier = np.arange(listed.nnz) - listed.indptr[owners]
    distances = spread(listed.indices[ranges(listed.indptr[owners], earlier)], listed.indices.repeat(earlier))
    sums = np.bincount(owners.repeat(earlier), distances)
    counted = np.flatnonzero(pairs[: len(sums)])
    return _mean(sums[counted] / pairs[counted])
