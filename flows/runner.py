"""The step runner that makes each step, and each partition, a Prefect task."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, cast
from uuid import UUID

import pyarrow as pa
from prefect import Task
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.cache_policies import NO_CACHE
from prefect.runtime import task_run
from prefect.states import State

from nearkin.flows.privacy import values_withheld
from nearkin.tasks.pipeline.failures import is_transient, plain_errors
from nearkin.tasks.pipeline.runner import Ranking, Runner, Step
from nearkin.tasks.pipeline.steps import STEPS

RETRY_DELAYS = [1.0, 5.0, 25.0]

# What a task is to do. It is no parameter, as Prefect would copy that, open database and all, to each Dask worker.
_action: ContextVar[Callable[[], None]] = ContextVar("action")


def _perform() -> None:
    _action.get()()


def task_named(name: str, description: str | None, function: Callable[..., None], *, retried: bool) -> Task[..., None]:
    retries: dict[str, Any] = {
        "retries": len(RETRY_DELAYS),
        "retry_delay_seconds": RETRY_DELAYS,
        "retry_condition_fn": lambda task, task_run, state: is_transient(state.data),
    }
    made = Task(
        function,
        name=name,
        task_run_name=name,
        description=description,
        cache_policy=NO_CACHE,
        persist_result=False,
        **retries if retried else {},
    )
    made.task_key = f"nearkin.{name}"  # By default it is the function's, which the steps share.
    return made


TASKS = {step.name: task_named(step.name, step.action.__doc__, _perform, retried=step.retried) for step in STEPS}
_PARTITION = task_named("partition", "Ranks one partition of a step's rows.", _perform, retried=False)


class TaskRunner(Runner):
    def __init__(self, tell: Callable[[str], None], *, sends_samples: bool) -> None:
        super().__init__(tell)
        self.sends_samples = sends_samples
        self._last: list[State[None]] = []
        self._bars: dict[str, UUID] = {}

    @contextmanager
    def _doing(self, action: Callable[[], None], *, retried: bool = False) -> Iterator[None]:
        def guarded() -> None:
            try:
                with values_withheld(unless=self.sends_samples), plain_errors():
                    action()
            except OSError as error:
                if retried and is_transient(error) and task_run.run_count <= len(RETRY_DELAYS):
                    self.tell(f"{error} Trying again.")
                raise

        token = _action.set(guarded)
        try:
            yield
        finally:
            _action.reset(token)

    def call(self, step: Step, run: Any) -> None:
        """Each step waits for the one before it, which draws the edge between them in Prefect's graph."""
        with self._doing(lambda: step.action(run), retried=step.retried):
            state = TASKS[step.name](wait_for=self._last, return_state=True)
        state.result()
        self._last = [state]

    def rank(self, ranking: Ranking, partitions: Iterator[tuple[str, pa.Table]]) -> Iterator[str]:
        for number, (name, partition) in enumerate(partitions, 1):
            with self._doing(partial(ranking.rank, name, partition)):
                _PARTITION.with_options(task_run_name=f"{ranking.step} {number}")()
            yield name

    def show_progress(self, step: str, done: int, total: int) -> None:
        super().show_progress(step, done, total)
        if step in self._bars:
            update_progress_artifact(self._bars[step], 100 * done / total)
        else:
            bar = create_progress_artifact(100 * done / total, description=f"Partitions of `{step}`")
            self._bars[step] = cast(UUID, bar)
