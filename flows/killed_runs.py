"""Marks as crashed the flow runs whose process was killed, which Prefect would show as running for good.

A run holds a lock on a file of its own in Prefect's home until its end is recorded. So a file whose lock is free is
that of a run that died.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import UUID

from filelock import FileLock, Timeout
from prefect import get_client
from prefect.client.schemas.filters import (
    DeploymentFilter,
    DeploymentFilterName,
    FlowFilter,
    FlowFilterName,
    FlowRunFilter,
    FlowRunFilterId,
    FlowRunFilterState,
    FlowRunFilterStateType,
)
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.states import Crashed

_held: dict[UUID, FileLock] = {}


def _folder() -> Path:
    return get_current_settings().home / "nearkin-running"


def note_start(flow: Any, flow_run: FlowRun, state: Any) -> None:
    """The flow's hook for a run that starts."""
    with suppress(OSError):  # Prefect's home may be read-only.
        _folder().mkdir(parents=True, exist_ok=True)
        lock = FileLock(_folder() / str(flow_run.id), thread_local=False)
        lock.acquire(blocking=False)
        _held[flow_run.id] = lock
    mark_killed_runs()


def note_end(flow: Any, flow_run: FlowRun, state: Any) -> None:
    """The flow's hook for a run whose end the server has recorded."""
    if lock := _held.pop(flow_run.id, None):
        Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()


def mark_killed_runs() -> None:
    for file in _folder().glob("*-*-*-*-*"):
        # A run that this server does not know is left for the server that does.
        with suppress(Timeout, ObjectNotFound, OSError), FileLock(file, blocking=False):
            _crash(UUID(file.name))
            file.unlink()


def mark_unstarted_runs(deployment: str) -> None:
    """For a `serve` that is starting: its deployment's pending runs were killed with the one before it."""
    pending = FlowRunFilter(state=FlowRunFilterState(type=FlowRunFilterStateType(any_=[StateType.PENDING])))
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(
            flow_filter=FlowFilter(name=FlowFilterName(any_=["nearkin"])),
            deployment_filter=DeploymentFilter(name=DeploymentFilterName(any_=[deployment])),
            flow_run_filter=pending,
        ):
            _crash(run.id)


def _crash(run_id: UUID) -> None:
    message = "Its process was killed. The next run resumes from the finished partitions."
    with get_client(sync_client=True) as client:
        if (state := client.read_flow_run(run_id).state) and state.is_final():
            return
        client.set_flow_run_state(run_id, Crashed(message=message), force=True)
        for task_run in client.read_task_runs(flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[run_id]))):
            if task_run.state and not task_run.state.is_final():
                client.set_task_run_state(task_run.id, Crashed(message=message), force=True)
