from pathlib import Path


def check(job: Path, /) -> None:
    """Validate a job and its tables, and stop.

    Parameters
    ----------
    job
        The job file.
    """
    from nearkin.schemas.job import load_job
    from nearkin.tasks.common.database import connect
    from nearkin.tasks.common.options import Options
    from nearkin.tasks.pipeline.steps import validated

    options = Options()
    with connect(options) as db:
        validated(load_job(job), db, options)
    print(f"{job} and its tables are sound.")
