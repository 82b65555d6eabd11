"""Runs the partitions of `rank` and `recommend` on a Dask cluster, each as a Prefect task."""

import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import distributed
import httpx
import pyarrow as pa
from prefect.futures import PrefectFuture
from prefect.settings import get_current_settings
from prefect_dask import DaskTaskRunner

from nearkin.flows.dask_worker import with_own_limits
from nearkin.flows.privacy import values_withheld
from nearkin.flows.runner import TaskRunner, task_named
from nearkin.schemas.errors import RunError
from nearkin.schemas.job import Job
from nearkin.tasks.common.options import Options
from nearkin.tasks.pipeline import exchange
from nearkin.tasks.pipeline.exchange import Exchange, WorkerConfig
from nearkin.tasks.pipeline.failures import plain_errors
from nearkin.tasks.pipeline.runner import Ranking


def _rank_on_worker(config: WorkerConfig, step: str, name: str, own_limits: bool, sends_samples: bool) -> None:
    # A worker may have joined since the run checked the others.
    if problem := exchange.worker_problem(config):
        raise RunError(f"The Dask worker {distributed.get_worker().address}: {problem}.")
    if own_limits:
        config = replace(config, options=with_own_limits(config.options))
    with values_withheld(unless=sends_samples), plain_errors():
        exchange.rank_partition(config, step, name)


_PARTITION = task_named("partition", "Ranks one partition on a Dask worker.", _rank_on_worker, retried=True)


def _make_ready(config: WorkerConfig, api: str | None) -> str | None:
    """Warms this worker up, or says why it cannot take part."""
    try:
        if api:
            httpx.get(f"{api}/health")
    except httpx.TransportError:
        return "cannot reach Prefect's server. Set PREFECT_API_URL to one that every machine can reach"
    if not (problem := exchange.worker_problem(config)):
        exchange.warm_up_worker(config)
    return problem


def _ignore_ctrl_c() -> None:
    """A terminal sends it to local workers too, which would each print a traceback. The run stops them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


class ClusterRunner(TaskRunner):
    """Starts `workers` local processes with `options` each, or joins the scheduler at `address`."""

    has_workers = True

    def __init__(
        self,
        tell: Callable[[str], None],
        options: Options,
        workers: int | None,
        address: str | None,
        work: str | None,
        *,
        sends_samples: bool,
    ) -> None:
        super().__init__(tell, sends_samples=sends_samples)
        self._options, self._workers, self._address, self._work = options, workers, address, work
        if work and "://" in work:
            exchange.check_work_url(work)

    def _task_runner(self) -> DaskTaskRunner:
        if self._address:
            return DaskTaskRunner(address=self._address)
        return DaskTaskRunner(
            cluster_kwargs={
                "n_workers": self._workers,
                "threads_per_worker": 1,
                "memory_limit": 0,
                "host": "127.0.0.1",
                "dashboard_address": "127.0.0.1:0",
                "silence_logs": logging.ERROR,
            }
        )

    @contextmanager
    def workers(self, job: Job, folder: Path) -> Iterator[None]:
        with Exchange.opened(job, self._options, folder, self._work) as opened, self._task_runner() as dask:
            self._exchange, self._dask, client = opened, dask, dask.client
            if not client.nthreads():
                self.tell("Waiting for a Dask worker.")
                client.wait_for_workers(1)
            if not self._address:
                client.run(_ignore_ctrl_c)
            answers = client.run(_make_ready, opened.config, get_current_settings().api.url, on_error="return")
            if problems := [f"The Dask worker {worker}: {problem}." for worker, problem in answers.items() if problem]:
                raise RunError("\n".join(problems))
            self.least_partitions = max(8, 4 * len(answers))
            try:
                yield
            finally:
                with suppress(OSError):
                    client.run(exchange.forget, opened.config, on_error="ignore")

    def rank(self, ranking: Ranking, partitions: Iterator[tuple[str, pa.Table]]) -> Iterator[str]:
        client = self._dask.client
        self._exchange.share(ranking)
        running = distributed.as_completed(loop=client.loop)
        sent: dict[distributed.Future, tuple[str, PrefectFuture[None]]] = {}
        parameters = {
            "config": self._exchange.config,
            "step": ranking.step,
            "own_limits": bool(self._address),
            "sends_samples": self.sends_samples,
        }

        def collect() -> str:
            name, future = sent.pop(next(running))
            try:
                future.result()
            except distributed.KilledWorker as error:
                raise RunError(
                    f"A partition stopped every worker that tried it. Try --partition-rows. {error}"
                ) from None
            self._exchange.collect(ranking, name)
            return name

        for number, (name, partition) in enumerate(partitions, 1):
            self._exchange.send(ranking.step, name, partition)
            task = _PARTITION.with_options(task_run_name=f"{ranking.step} {number}")
            future = self._dask.submit(task, parameters | {"name": name})
            sent[future.wrapped_future] = name, future
            running.add(future.wrapped_future)
            # Enough to keep every worker busy, without writing the whole source out ahead of them.
            while len(sent) > 2 * sum(client.nthreads().values()):
                yield collect()
        while sent:
            yield collect()
