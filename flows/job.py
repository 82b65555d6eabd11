"""The flow that runs a job of either kind."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC
from pathlib import Path

from prefect import flow, get_run_logger
from prefect.runtime import flow_run, task_run

from nearkin.flows import artifacts
from nearkin.flows.runner import RETRIED, TaskRunner, is_transient, step
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import load_job
from nearkin.tasks.common.options import Engine, Options, given
from nearkin.tasks.pipeline.steps import run_job
from nearkin.tasks.pipeline.summary import Summary
from nearkin.tasks.publish.result_file import result_path

listeners: list[Callable[[str], None]] = []
"""They hear what the run is doing, as Prefect's log does."""


def _name() -> str:
    due = flow_run.scheduled_start_time.astimezone(UTC)
    return f"{artifacts.title(Path(flow_run.parameters['job']))} {due:%Y-%m-%d %H:%M}".replace("/", " ")


@flow(name="nearkin", flow_run_name=_name, persist_result=False)
def run(
    job: str,
    out: str | None = None,
    force: bool = False,
    engine: Engine = "auto",
    threads: int | None = None,
    memory: str | None = None,
    partition_rows: int | None = None,
    wait: float | None = None,
    workers: int | None = None,
    dask: str | None = None,
    work: str | None = None,
) -> Summary:
    """Runs a job file and publishes its result. The parameters are those of `nearkin run`."""
    log = get_run_logger()

    def tell(news: str) -> None:
        log.info("%s", news)
        for listener in listeners:
            listener(news)

    def attempt() -> Summary:
        loaded = load_job(Path(job))
        options = given(engine=engine, threads=threads, memory=memory, partition_rows=partition_rows, wait=wait)
        options, runner = _runner(tell, options, workers, dask, work)
        result = result_path(loaded, Path(job), Path(out) if out else None)
        try:
            return run_job(loaded, result, options, runner, force=force)
        except OSError as error:
            if is_transient(error) and task_run.run_count <= RETRIED["retries"]:
                tell(f"{error} Trying again.")
            raise

    try:
        # A new attempt starts from a clean workspace and the partitions that are finished.
        summary = step.with_options(name="run", task_run_name="run", **RETRIED)(attempt)
    except JobError as error:
        artifacts.faults(Path(job), error)
        raise
    log.info("%s", summary)
    artifacts.outcome(Path(job), summary)
    return summary


def _runner(
    tell: Callable[[str], None], options: Options, workers: int | None, dask: str | None, work: str | None
) -> tuple[Options, TaskRunner]:
    if not (workers or dask):
        return options, TaskRunner(tell)
    try:
        from nearkin.flows.cluster import ClusterRunner
    except ModuleNotFoundError:
        raise JobError("--workers and --dask need prefect-dask. Install nearkin with its `dask` extra.") from None
    if workers:
        options = replace(options, memory=options.memory // (workers + 1))
    each = replace(options, threads=max(1, options.threads // (workers or 1)))
    return options, ClusterRunner(tell, each, workers, dask, work)
