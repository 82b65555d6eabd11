"""The options that `run` and `serve` share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter
from cyclopts.validators import Number

from nearkin.schemas.errors import JobError
from nearkin.tasks.common.options import Engine, Options, given


@Parameter(name="*")
@dataclass(frozen=True)
class RunSettings:
    """How to run a job.

    Parameters
    ----------
    out
        The result file. Default: the job's `out`, else the job's name with .duckdb.
    force
        Rank every row again, even if nothing has changed.
    accept
        Publish although a check fails.
    engine
        How pairs are chosen for scoring. The result is the same.
    threads
        Default: the cores that this machine or container allows.
    memory
        Such as 2GB. Default: three quarters of what this machine or container allows.
    partition_rows
        Source rows to rank at a time. Default: as many as suit the job and the memory.
    wait
        Seconds to wait for a client that has the result open for writing.
    workers
        Start a local Dask cluster of this many processes.
    dask
        The address of a Dask scheduler to join.
    work
        A folder or fsspec URL that every Dask worker can reach. Default: a folder beside the result.
    """

    out: Path | None = None
    force: bool = False
    accept: bool = False
    engine: Engine = "auto"
    threads: int | None = None
    memory: str | None = None
    partition_rows: int | None = None
    wait: float = Options.wait
    workers: Annotated[int | None, Parameter(validator=Number(gte=1, lte=256))] = None
    dask: str | None = None
    work: str | None = None

    def options(self) -> Options:
        """Checks all the settings."""
        from nearkin.schemas.job.inputs import without_secrets

        if self.workers and self.dask:
            raise JobError("--workers starts a cluster and --dask joins one. Give one of them.")
        if self.work and not (self.workers or self.dask):
            raise JobError("--work is the folder that Dask workers share. Give --workers or --dask with it.")
        if any(url != without_secrets(url) for url in (self.work or "", self.dask or "")):
            raise JobError("Prefect stores --work and --dask. Put their credentials in the environment, not the URL.")
        return given(**{name: getattr(self, name) for name in Options.__dataclass_fields__})

    def parameters(self, job: Path) -> dict[str, Any]:
        """For the flow."""
        return asdict(self) | {"job": str(job), "out": self.out and str(self.out)}
