"""Learns a job's weights on some rows, and keeps them only if they do better on the others.

With nothing to learn from, it balances them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import Numeric, Text
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.atomic import drafted
from nearkin.tasks.common.options import Options
from nearkin.tasks.tune.balance import BALANCED, balanced_weights
from nearkin.tasks.tune.evidence import Evidence
from nearkin.tasks.tune.fit import Fit
from nearkin.tasks.tune.job_text import JobText
from nearkin.tasks.tune.linkage import LINKED, linking_weights
from nearkin.tasks.tune.sample import sampled
from nearkin.tasks.tune.study import Study
from nearkin.tasks.tune.trial import changed, without_picks
from nearkin.tasks.tune.truth import is_gain

LEAST_SOURCES = 5
"""On each side of the split."""


@dataclass(frozen=True)
class Verdict:
    """How the learnt settings did on the held-out rows."""

    score: str
    before: float
    after: float
    gained: bool
    kept: bool
    """Whether they gained more than chance would give."""
    fitted: int
    held_out: int


@dataclass(frozen=True)
class Tuning:
    job: NeighboursJob
    """With the new settings, unless the verdict is against them."""
    notes: list[str]
    verdict: Verdict | None
    """None where there was no evidence."""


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
    tell("read the tables")
    if not evidence.given:
        return _balanced(job, options)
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

    plain = without_picks(study.job)
    fit = Fit(plain, training.allowing(truth), truth, evidence.seed, tell)
    with threadpool_limits(1):  # sums then come out the same on any number of cores
        learnt = fit.best()

    tell("score the held-out rows")
    test, test_truth = study.whole.allowing(whole_truth).of_sources(held), whole_truth.of_sources(held)
    (name, before), (_, after) = (test.score(each, test_truth) for each in (plain, learnt))
    better = is_gain(before, after, truth.sign)
    tuned = study.label.job if study.label else job
    tuned = tuned.model_copy(update={"attributes": learnt.attributes}) if better else tuned
    gained = truth.sign * (after.mean() - before.mean()) > 0
    verdict = Verdict(name, before.mean(), after.mean(), gained, better, fit.used, len(held))
    return Tuning(tuned, study.notes, verdict)


def _balanced(job: NeighboursJob, options: Options) -> Tuning:
    """Sets the weights as `init` does, and any metric or scale that the job leaves open."""
    if "metric" not in job.model_fields_set:
        job = job.model_copy(update={"metric": "manhattan"})
    free, trial = sampled(job, options)
    has_names = any(isinstance(spec, Text) and spec.tokens == "characters" for spec in job.attributes.values())
    linking = linking_weights(free, trial, doubtful=not has_names) if job.metric == "manhattan" else None
    changes = {name: dict(own) for name, own in (linking or balanced_weights(free, trial)).items()}
    for name, own in changes.items():
        spec = free.attributes[name]
        if isinstance(spec, Numeric):
            own["scale"] = spec.scale
        if job.attributes[name].required:  # which applies to the bent distance
            own.pop("leniency", None)
    return Tuning(changed(job, changes), [LINKED if linking else BALANCED], None)
