import os
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from nearkin.cli.progress import progress
from nearkin.cli.settings import RunSettings
from nearkin.schemas.errors import JobError

if TYPE_CHECKING:
    from nearkin.tasks.pipeline.summary import Summary


def run(job: Path, /, *, direct: bool = False, settings: RunSettings = RunSettings()) -> None:  # noqa: B008
    """Run a job and publish its result.

    Parameters
    ----------
    job
        The job file.
    direct
        Run the same steps without Prefect, which saves its start-up.
    """
    if direct and (settings.workers or settings.dask):
        raise JobError("--workers and --dask run through Prefect. Leave out --direct.")
    with progress() as tell:
        summary = (_directly if direct else _as_flow)(job, settings, tell)

    from nearkin.cli.show import preview
    from nearkin.tasks.publish.result_file import Held

    print(summary)
    with suppress(Held):
        preview(summary.out)


def _directly(job: Path, settings: RunSettings, tell: Callable[[str], None]) -> "Summary":
    from nearkin.schemas.job import load_job
    from nearkin.tasks.pipeline.runner import Runner
    from nearkin.tasks.pipeline.steps import run_job
    from nearkin.tasks.publish.result_file import result_path

    options, loaded = settings.options(), load_job(job)
    result = result_path(loaded, job, settings.out)
    return run_job(loaded, result, options, Runner(tell), force=settings.force, accept=settings.accept)


def _as_flow(job: Path, settings: RunSettings, tell: Callable[[str], None]) -> "Summary":
    # The log goes to Prefect's UI. The terminal gets the progress, and a fault once.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    from nearkin.flows import server

    def load() -> None:
        from nearkin.schemas.job import load_job
        from nearkin.tasks.pipeline.warm_up import needs_index, warm_up

        options, loaded = settings.options(), load_job(job)
        warm_up(loaded, index=needs_index(loaded, options))
        import_module("nearkin.tasks.validate.table")
        import_module("nearkin.flows.job")

    tell("start Prefect")
    with server.available(meanwhile=load):
        from nearkin.flows.job import listeners, run
        from nearkin.flows.privacy import whole

        settings.options()
        listeners.append(tell)
        try:
            return run(**settings.parameters(job))
        except Exception as error:
            raise whole(error) from whole(error).__cause__
        finally:
            listeners.remove(tell)
