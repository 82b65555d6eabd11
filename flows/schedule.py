"""Serves the flow on a schedule, with no work pool or worker to set up."""

import contextvars
import re
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
from prefect.client.schemas.schedules import CronSchedule
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from nearkin.flows.artifacts import title
from nearkin.flows.job import run
from nearkin.flows.killed_runs import mark_killed_runs, mark_unstarted_runs
from nearkin.schemas.errors import JobError
from nearkin.tasks.pipeline.fingerprints import of_text


def schedule_of(cron: str, timezone: str) -> CronSchedule:
    try:
        return CronSchedule(cron=cron, timezone=timezone)
    except ValidationError as error:
        faults = {
            "cron": f'--cron "{cron}" is not a cron schedule. "0 2 * * *" is 2:00 every night.',
            "timezone": f'--timezone "{timezone}" is not a time zone, such as Europe/London.',
        }
        raise JobError(*(faults[str(fault["loc"][0])] for fault in error.errors())) from None


def deployment_name(job: Path, result: Path) -> str:
    """A deployment replaces another of its name, so the name ends in a digest of the machine, job and result."""
    digest = of_text(socket.gethostname(), str(job.resolve()), str(result.resolve()))
    return re.sub(r"\W+", "-", f"{title(job)} {digest[:6]}")


def serve_job(name: str, schedule: CronSchedule, parameters: dict[str, Any]) -> None:
    mark_unstarted_runs(name)
    threading.Thread(target=contextvars.copy_context().run, args=[_watch_for_killed_runs], daemon=True).start()
    # The limit is this process's own. One on the server would keep the slot of a run that was killed.
    run.serve(
        name=name, schedules=[schedule], parameters=parameters, limit=1, entrypoint_type=EntrypointType.MODULE_PATH
    )


def _watch_for_killed_runs() -> None:
    """A run can outlive the `serve` that started it, so one look at the start would not do."""
    while True:
        with suppress(httpx.HTTPError):
            mark_killed_runs()
        time.sleep(10)
