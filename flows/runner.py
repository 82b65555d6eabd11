"""The step runner that makes each step, and each partition, a Prefect task."""

import errno
import os
from collections.abc import Callable
from typing import Any, TypeVar
from uuid import UUID

from prefect import task
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.cache_policies import NO_CACHE

from nearkin.tasks.pipeline.runner import Runner

T = TypeVar("T")


_LASTING = [os.strerror(code) for code in (errno.EACCES, errno.EFBIG, errno.ENOSPC, errno.ENOTDIR, errno.EROFS)]


def is_transient(error: object) -> bool:
    """A fault in reading or writing may be gone a moment later. A fault in the data will not."""
    return isinstance(error, OSError) and not any(reason in str(error) for reason in _LASTING)


RETRIED: dict[str, Any] = {
    "retries": 3,
    "retry_delay_seconds": [1, 5, 25],
    "retry_condition_fn": lambda task, task_run, state: is_transient(state.data),
}


@task(cache_policy=NO_CACHE, persist_result=False)
def step(function: Callable[[], T]) -> T:
    return function()


class TaskRunner(Runner):
    _bar: UUID | None = None

    def call(self, name: str, function: Callable[[], T]) -> T:
        return step.with_options(name=name.split()[0], task_run_name=name)(function)

    def show_progress(self, done: int, total: int) -> None:
        super().show_progress(done, total)
        if self._bar:
            update_progress_artifact(self._bar, 100 * done / total)
        else:
            self._bar = create_progress_artifact(100 * done / total, description="Partitions ranked")  # type: ignore[assignment]
