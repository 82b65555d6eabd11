"""Ranks partitions on a Dask cluster, each as a Prefect task."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import distributed
import httpx
import pyarrow as pa
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.settings import get_current_settings
from prefect_dask import DaskTaskRunner

from nearkin.flows.runner import RETRIED, TaskRunner
from nearkin.schemas.errors import RunError
from nearkin.schemas.job import Job
from nearkin.tasks.common.options import Options
from nearkin.tasks.pipeline import exchange
from nearkin.tasks.pipeline.exchange import Exchange, Order
from nearkin.tasks.pipeline.runner import Ranking


@task(name="rank", task_run_name="rank {number}", cache_policy=NO_CACHE, persist_result=False, **RETRIED)
def rank_partition(order: Order, name: str, number: int, sized: bool) -> None:
    """`sized` says that the order's threads and memory are for this worker. If not, its own limits count."""
    if not sized:
        worker = distributed.get_worker()
        memory = int(worker.memory_manager.memory_limit or Options().memory)
        order = replace(order, options=replace(order.options, threads=worker.state.nthreads, memory=memory))
    exchange.fulfil(order, name)


def _unfit(order: Order, api: str | None) -> str | None:
    """On a worker: what keeps it from taking part."""
    try:
        if api:
            httpx.get(f"{api}/health")
    except httpx.TransportError:
        return "cannot reach Prefect's server. Set PREFECT_API_URL to one that every machine can reach"
    return exchange.unfit(order)


class ClusterRunner(TaskRunner):
    """Starts `workers` local processes with `options` each, or joins the scheduler at `address`."""

    def __init__(
        self, tell: Callable[[str], None], options: Options, workers: int | None, address: str | None, work: str | None
    ) -> None:
        super().__init__(tell)
        self._options, self._workers, self._address, self._work = options, workers, address, work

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
        with ExitStack() as stack:
            with self.timed("cluster"):
                self._exchange = stack.enter_context(Exchange.opened(job, self._options, folder, self._work))
                self._dask = stack.enter_context(self._task_runner())
                client = self._dask.client
                if not client.nthreads():
                    self.tell("Waiting for a Dask worker.")
                    client.wait_for_workers(1)
                answers = client.run(_unfit, self._exchange.order, get_current_settings().api.url, on_error="return")
                if faults := [f"The Dask worker {worker}: {fault}." for worker, fault in answers.items() if fault]:
                    raise RunError("\n".join(faults))
            self.least_partitions = max(8, 4 * len(answers))
            try:
                yield
            finally:
                with suppress(OSError):
                    client.run(exchange.forget, self._exchange.order, on_error="ignore")

    def rank(self, ranking: Ranking, partitions: Iterator[tuple[str, pa.Table]]) -> Iterator[str]:
        client, order = self._dask.client, self._exchange.order
        self._exchange.offer(ranking.prepared)
        running = distributed.as_completed(loop=client.loop)
        sent: dict[distributed.Future, tuple[str, PrefectFuture[None]]] = {}

        def collect() -> str:
            name, future = sent.pop(next(running))
            try:
                future.result()
            except distributed.KilledWorker as error:
                raise RunError(
                    f"A partition stopped every worker that tried it. Try --partition-rows. {error}"
                ) from None
            self._exchange.collect(name, ranking.parts)
            return name

        for number, (name, partition) in enumerate(partitions, 1):
            self._exchange.send(name, partition)
            parameters = {"order": order, "name": name, "number": number, "sized": not self._address}
            future = self._dask.submit(rank_partition, parameters)
            sent[future.wrapped_future] = name, future
            running.add(future.wrapped_future)
            # Enough to keep every worker busy, without writing the whole source out ahead of them.
            while len(sent) > 2 * sum(client.nthreads().values()):
                yield collect()
        while sent:
            yield collect()
