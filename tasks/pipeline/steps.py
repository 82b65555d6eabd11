"""The order of the steps, and the ways to go through them."""

from pathlib import Path

import pyarrow as pa

from nearkin.schemas.job import Job
from nearkin.tasks.common.database import Connection, borrowed
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Tables, Work
from nearkin.tasks.pipeline.kinds import has_pick_step, has_recommend_step, picks_of, ranker_class, settled, work_for
from nearkin.tasks.pipeline.run import Run
from nearkin.tasks.pipeline.runner import Runner, Step
from nearkin.tasks.pipeline.summary import Summary

# Once the result proves to be up to date, only `deliver` is still needed.
STEPS = (
    Step(Run.fingerprint, retried=True),
    Step(Run.ingest, retried=True),
    Step(Run.validate),
    Step(Run.compare, lambda run: run.stale and not run.files_tell_all),
    Step(Run.prepare),
    Step(Run.cluster, lambda run: run.stale and run.runner.has_workers, retried=True),
    Step(Run.rank, retried=True),
    Step(Run.recommend, lambda run: run.stale and has_recommend_step(run.job), retried=True),
    Step(Run.pick, lambda run: run.stale and has_pick_step(run.job)),
    Step(Run.draft),
    Step(Run.check),
    Step(Run.publish),
    Step(Run.deliver, lambda run: run.job.deliver, retried=True),
)


def run_job(
    job: Job,
    out: Path,
    options: Options | None = None,
    runner: Runner | None = None,
    *,
    force: bool = False,
    accept: bool = False,
) -> Summary:
    """Runs a job and publishes its result as `out`.

    With `force`, no list of the previous result is kept. With `accept`, a failed check does not stop the run.
    """
    run = Run(settled(job), out, options or Options(), runner or Runner(), force=force, accept=accept)
    with run.opened():
        for step in STEPS:
            if step.needed(run):
                run.runner.step(step, run)
    return run.summary()


def validated(job: Job, db: Connection, options: Options) -> Work:
    """The job's Work, with its tables read into `db` and found sound."""
    work = work_for(job, db, options)
    work.ingest()
    work.validate()
    return work


def rank_in_memory(job: Job, options: Options | None = None) -> Tables:
    """The ranked tables, such as `neighbours` and `picks`. No file is written."""
    job, options = settled(job), options or Options()
    with borrowed(options) as db:
        work = validated(job, db, options)
        prepared = work.prepare()
        ranker = ranker_class(job)(job, prepared, options)
        # The sources' features are only for a stored result, and may be as large as the input.
        parts = [
            {name: rows for name, rows in ranker.rank(partition).items() if name != "internal.source"}
            for partition in work.partitions()
        ]
    ranked = {name: pa.concat_tables(part[name] for part in parts) for name in parts[0]}
    return ranked | picks_of(job, prepared, ranked.__getitem__, options) if has_pick_step(job) else ranked
