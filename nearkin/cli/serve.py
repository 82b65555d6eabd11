from pathlib import Path

from nearkin.cli.settings import RunSettings
from nearkin.schemas.errors import JobError


def serve(
    job: Path,
    /,
    *,
    cron: str,
    timezone: str = "UTC",
    name: str | None = None,
    settings: RunSettings = RunSettings(),  # noqa: B008
) -> None:
    """Run a job on a schedule, until stopped.

    Parameters
    ----------
    job
        The job file. Each run reads it afresh.
    cron
        When to run, such as "0 2 * * *" for 2:00 every night.
    timezone
        The zone that --cron is in, such as Europe/London.
    name
        The deployment's name. Default: the job's folder and file, and a digest of this machine and its paths.
    """
    from nearkin.flows import server
    from nearkin.flows.schedule import deployment_name, schedule_of, serve_job
    from nearkin.schemas.job import load_job
    from nearkin.tasks.publish.result_file import result_path

    if settings.accept:
        raise JobError("--accept is for one run. To do without a check every night, set it to null in the job.")
    if name and (banned := set(name) & set("/%&><")):
        raise JobError(f"--name may not hold {' or '.join(sorted(banned))}.")
    settings.options()
    result = result_path(load_job(job), job, settings.out)
    schedule = schedule_of(cron, timezone)
    with server.available(lasting=True) as own:
        if own:
            print(f"Prefect's UI is at {own.address}, with the password {own.password}", flush=True)
        serve_job(name or deployment_name(job, result), schedule, settings.parameters(job.resolve()))
