"""Makes each of a job's deliveries, so that one database's failure does not hold up the others."""

from collections.abc import Iterator
from pathlib import Path

from nearkin.schemas.errors import Fault, JobError, RunError
from nearkin.schemas.job import Job
from nearkin.schemas.job.inputs import without_secrets
from nearkin.tasks.common.database import Connection
from nearkin.tasks.pipeline.failures import is_transient


def deliver_all(db: Connection, job: Job, result: Path, run_id: str) -> Iterator[tuple[str, int]]:
    """Yields each place that lacked this run's rows, and how many it got. `db` has the result attached as `result`."""
    from nearkin.tasks.publish.delivery import deliver  # Most jobs never need its libraries.

    failures: list[Exception] = []
    for delivery in job.deliver:
        try:
            rows = deliver(db, job, delivery, run_id)
        except (JobError, RunError, OSError) as error:
            failures.append(error)
            continue
        if rows is not None:
            name = delivery.name or delivery.table
            yield (f"{name} in " if name else "") + without_secrets(delivery.to), rows
    if failures:
        raise _as_one(failures, f"{result} itself is published, and the next run will deliver it.")


def _as_one(failures: list[Exception], ending: str) -> Exception:
    """A JobError if any failure is the job's fault. Otherwise an error that is retried if any failure may pass."""
    if any(isinstance(error, JobError) for error in failures):
        faults = [getattr(error, "faults", [Fault(str(error), str(error))]) for error in failures]
        return JobError(*(fault for some in faults for fault in some), Fault(ending, ending))
    kind = ConnectionError if any(map(is_transient, failures)) else RunError
    return kind("\n".join([*map(str, failures), ending]))
