"""Learns a job's weights on some rows, and keeps them only if they do better on the others."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.atomic import drafted
from nearkin.tasks.common.options import Options
from nearkin.tasks.tune.evidence import Evidence
from nearkin.tasks.tune.fit import Fit
from nearkin.tasks.tune.job_text import JobText
from nearkin.tasks.tune.study import Study
from nearkin.tasks.tune.truth import is_gain

LEAST_SOURCES = 5
"""On each side of the split."""


@dataclass(frozen=True)
class Tuning:
    job: NeighboursJob
    """With the learnt settings if they are `better`, else with its own."""
    notes: list[str]
    """On what was left out."""
    score: str
    before: float
    after: float
    """Of the learnt settings, kept or not."""
    better: bool
    fitted: int
    held_out: int


def tune_file(
    file: Path,
    job: NeighboursJob,
    out: Path,
    evidence: Evidence,
    options: Options,
    tell: Callable[[str], None],
    *,
    force: bool,
) -> Tuning:
    """`job` is what `file` holds. Writes it to `out`, with the learnt settings if they are better."""
    text = JobText(file)
    tables = [*job.inputs().values(), *filter(None, [evidence.table])]
    with drafted(out, force=force, keep=[table.path for table in tables if table.path]) as draft:
        found = tune_job(job, evidence, options, tell)
        draft.write_text(text.tuned(job, found.job, out.parent), encoding="utf-8")
    return found


def tune_job(
    job: NeighboursJob, evidence: Evidence, options: Options, tell: Callable[[str], None] = lambda news: None
) -> Tuning:
    if not evidence.given:
        raise JobError("Say what to learn from: --label COLUMN, --pairs FILE or --ratings FILE.")
    tell("read the tables")
    study = Study(job, evidence, options)
    training, whole_truth = study.training(), study.truth(study.whole)
    held = whole_truth.judged[study.held_out(study.whole)[whole_truth.judged]]
    truth = study.truth(training)
    taught = len(truth.judged) if len(training.targets) else 0
    if min(taught, len(held)) < LEAST_SOURCES:
        raise JobError(
            f"{evidence.option} tells of {taught:,} sources to learn from and {len(held):,} to hold out, "
            f"and each needs at least {LEAST_SOURCES}. Give it more rows, or change --holdout."
        )

    # New weights move every distance, so the cut at `max_distance` would decide the score.
    plain = study.job.model_copy(
        update={"max_distance": None, "diversity": None, "boost": {}, "pool": None, "at_most": {}, "capacity": None}
    )
    fit = Fit(plain, training.allowing(truth), truth, evidence.seed, tell)
    with threadpool_limits(1):  # sums then come out the same on any number of cores
        learnt = fit.best()

    tell("score the held-out rows")
    test, test_truth = study.whole.allowing(whole_truth).of_sources(held), whole_truth.of_sources(held)
    (name, before), (_, after) = (test.score(each, test_truth) for each in (plain, learnt))
    better = is_gain(before, after)
    tuned = study.job.model_copy(update={"attributes": learnt.attributes}) if better else study.job
    return Tuning(tuned, study.notes, name, before.mean(), after.mean(), better, fit.used, len(held))
