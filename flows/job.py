"""The flow that runs a job of either kind."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC
from pathlib import Path

from prefect import flow, get_run_logger
from prefect.runtime import flow_run

from nearkin.flows import artifacts, server
from nearkin.flows.killed_runs import note_end, note_start
from nearkin.flows.privacy import values_withheld, whole
from nearkin.flows.runner import TaskRunner
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import load_job
from nearkin.tasks.common.options import Engine, Options, given
from nearkin.tasks.pipeline.steps import run_job
from nearkin.tasks.pipeline.summary import Summary
from nearkin.tasks.publish.result_file import result_path

listeners: list[Callable[[str], None]] = []
"""They hear what the run is doing, as Prefect's log does."""


def _tell(news: str) -> None:
    # Kept out of the flow's function, which Prefect copies to each Dask worker with every global that it names.
    get_run_logger().info("%s", news)
    for listener in listeners:
        listener(news)


def _name() -> str:
    due = flow_run.scheduled_start_time.astimezone(UTC)
    return f"{artifacts.title(Path(flow_run.parameters['job']))} {due:%Y-%m-%d %H:%M}".replace("/", " ")


@flow(
    name="nearkin",
    flow_run_name=_name,
    persist_result=False,
    log_prints=False,
    on_running=[note_start],
    on_completion=[note_end],
    on_failure=[note_end],
    on_crashed=[note_end],
    on_cancellation=[note_end],
)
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
    accept: bool = False,
) -> Summary:
    """Runs a job file and publishes its result. The parameters are those of `nearkin run`."""
    file = Path(job)
    with _reported(file, sends_samples=server.is_own()):
        loaded = load_job(file)
    sends_samples = loaded.send_samples or server.is_own()
    with _reported(file, sends_samples=True):
        options = given(engine=engine, threads=threads, memory=memory, partition_rows=partition_rows, wait=wait)
        options, runner = _runner(options, workers, dask, work, sends_samples)
    with _reported(file, sends_samples=sends_samples):
        result = result_path(loaded, file, Path(out) if out else None)
        summary = run_job(loaded, result, options, runner, force=force, accept=accept)
        summary = replace(summary, server=server.foreign_url())
        get_run_logger().info("%s", summary)
        artifacts.outcome(file, summary, with_samples=sends_samples)
    return summary


@contextmanager
def _reported(job: Path, *, sends_samples: bool) -> Iterator[None]:
    """Leaves the faults as an artifact. What the server is not told goes to standard error, if no command shows it."""
    try:
        with values_withheld(unless=sends_samples):
            yield
    except Exception as error:
        if isinstance(error, JobError):
            artifacts.faults(job, error)
        if whole(error) is not error and not listeners:
            sys.stderr.write(f"{whole(error)}\n")
        raise


def _runner(
    options: Options, workers: int | None, dask: str | None, work: str | None, sends_samples: bool
) -> tuple[Options, TaskRunner]:
    if not (workers or dask):
        return options, TaskRunner(_tell, sends_samples=sends_samples)
    try:
        from nearkin.flows.cluster import ClusterRunner
    except ModuleNotFoundError:
        raise JobError("--workers and --dask need prefect-dask. Install nearkin with its `dask` extra.") from None
    if workers:
        options = replace(options, memory=options.memory // (workers + 1))
    each = replace(options, threads=max(1, options.threads // (workers or 1)))
    return options, ClusterRunner(_tell, each, workers, dask, work, sends_samples=sends_samples)
