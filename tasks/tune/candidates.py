"""The pairs that one round of fitting looks at: each source's nearest, its known matches, and some others at random."""

from dataclasses import dataclass

import numpy as np

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.sparse import Csr, filter_entries, lengths, pattern, row_codes
from nearkin.tasks.tune.trial import Trial, changed
from nearkin.tasks.tune.truth import Matches, Truth

NEAREST, RANDOM, MATCHES = 80, 40, 20


@dataclass(frozen=True)
class Candidates:
    """Pairs, in the order of their sources."""

    sources: np.ndarray
    distances: np.ndarray
    """For each attribute that has a weight, its distance before leniency. NaN where it is left out."""
    outcomes: np.ndarray
    """Whether each pair is good or, for a label of amounts, the target's amount less the source's."""
    stands_for: np.ndarray
    """How many targets each pair stands for: more than 1 for those drawn at random."""


def candidates(job: NeighboursJob, trial: Trial, truth: Truth, random: np.random.Generator) -> Candidates:
    count, targets = trial.shape
    sure = trial.nearest(job.model_copy(update={"k": NEAREST}))
    if isinstance(truth, Matches):
        matches = lengths(truth.known)
        sure = sure + filter_entries(truth.known, random.random(truth.known.nnz) * matches.repeat(matches) < MATCHES)
    draws = np.repeat(np.arange(count), RANDOM), random.integers(targets, size=count * RANDOM)
    drawn = Csr((np.full(count * RANDOM, targets / RANDOM), draws), shape=trial.shape)
    sure = pattern(sure)
    chosen = (sure + (drawn - drawn.multiply(sure))).tocsr()
    sources, others = row_codes(chosen), chosen.indices

    # `required` applies to the bent distance, so an attribute that has it keeps its leniency.
    plain = changed(job, {name: {"leniency": 1} for name, spec in job.attributes.items() if not spec.required})
    distances = trial.apart(plain, sources, others)
    kept = ~(np.isnan(distances).all(axis=0) | trial.barred(sources, others))
    sources, others = sources[kept], others[kept]
    return Candidates(sources, distances[:, kept], truth.outcomes(sources, others), chosen.data[kept])
