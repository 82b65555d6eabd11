"""The order of the steps: fingerprint, ingest, validate, prepare, rank, publish."""

from pathlib import Path

import duckdb
import pyarrow as pa

from nearkin.schemas.errors import RunError
from nearkin.schemas.job import Job
from nearkin.tasks.common.database import Connection, connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Tables, Work
from nearkin.tasks.pipeline import fingerprints
from nearkin.tasks.pipeline.kinds import ranker_for, work_for
from nearkin.tasks.pipeline.ranking import rank
from nearkin.tasks.pipeline.runner import Runner
from nearkin.tasks.pipeline.summary import Summary
from nearkin.tasks.publish import parquet
from nearkin.tasks.publish.destination import Destination
from nearkin.tasks.publish.draft import Run, publish
from nearkin.tasks.publish.previous import LastRun, Previous, checksum


def validated(job: Job, db: Connection, options: Options, runner: Runner | None = None) -> Work:
    """The job's Work, with its tables read into `db` and found sound."""
    runner = runner or Runner()
    work = work_for(job, db, options)
    runner.step("ingest", work.ingest)
    runner.step("validate", work.validate)
    return work


def rank_in_memory(job: Job, options: Options | None = None) -> Tables:
    """The ranked tables, such as `neighbours`. No file is written."""
    options = options or Options()
    with connect(options) as db:
        work = validated(job, db, options)
        ranker = ranker_for(job, work.prepare(), options)
        parts = [ranker.rank(partition) for partition in work.partitions()]
    return {name: pa.concat_tables(part[name] for part in parts) for name in parts[0]}


def run_job(
    job: Job, out: Path, options: Options | None = None, runner: Runner | None = None, *, force: bool = False
) -> Summary:
    """Runs a job and publishes its result as `out`. With `force`, no list of the previous result is kept."""
    options, runner = options or Options(), runner or Runner()
    to = Destination(out.resolve())
    to.refuse_inputs(job)
    if job.publish == "parquet":
        parquet.refuse_foreign(to)
    run = Run(job, runner.seconds)
    try:
        with to.claimed(runner.tell), connect(options, spill=to.scratch / "spill") as db:
            current = _steps(run, db, to, options, runner, force)
            parquet.sweep(to, wanted=job.publish == "parquet")
    except duckdb.OutOfMemoryException as error:
        raise RunError(f"The run needs more than --memory allows, or more disk. {str(error).splitlines()[0]}") from None
    except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        raise OSError(str(error)) from None
    return Summary(out, current.counts if current else run.counts, run.seconds, unchanged=bool(current))


def _steps(run: Run, db: Connection, to: Destination, options: Options, runner: Runner, force: bool) -> LastRun | None:
    """Returns the last run if its result is still current."""
    job, previous = run.job, Previous(to.path, runner.tell)
    with previous.attached(db) as last:
        if last and (force or last.fingerprints.get("lists") != checksum(db, "previous")):
            last = None
    reusable = previous if last else None
    if last and job.publish == "parquet" and not parquet.is_published(to, last.run_id):
        last = None

    run.fingerprints = runner.step("fingerprint", lambda: fingerprints.of_job(job))
    files_tell_all = fingerprints.files_tell_all(job, run.fingerprints)
    if files_tell_all and last and last.had(run.fingerprints):
        return last

    work = validated(job, db, options, runner)
    if not files_tell_all:
        run.fingerprints["rows"] = runner.step("fingerprint", lambda: fingerprints.of_rows(work.workspaces()))
        if last and last.had(run.fingerprints):
            return last

    prepared = runner.step("prepare", work.prepare)
    with runner.workers(job, to.scratch), runner.timed("rank"):
        ranked = rank(job, db, work, prepared, options, runner, to.parts, reusable)
    run.fingerprints["prepared"] = ranked.basis
    runner.step("publish", lambda: publish(run, db, work, prepared, ranked, to, previous, options.wait))
    return None
