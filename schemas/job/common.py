"""The keys that both kinds of job have."""

from typing import Literal

from pydantic import Field

from nearkin.schemas.job.base import Settings
from nearkin.schemas.job.checks import Checks
from nearkin.schemas.job.delivery import Delivery
from nearkin.schemas.job.inputs import Input

MAX_K = 10_000


class CommonJob(Settings):
    out: str | None = None
    """The result file, relative to the job file. Default: the job's name with `.duckdb`."""
    publish: Literal["duckdb", "parquet"] = "duckdb"
    """`parquet` also writes the tables as Parquet files, which no reader can lock."""
    on_bad_rows: Literal["fail", "quarantine"] = "fail"
    """`quarantine` sets faulty rows aside in the `rejected` table instead of stopping."""
    max_bad_share: float = Field(0.05, ge=0, le=1)
    """The largest share of a table's rows that `quarantine` may set aside."""
    checks: Checks = Checks()
    """What a new result must pass before it replaces the last one."""
    deliver: list[Delivery] = []
    """Tables of the result to load into PostgreSQL or SQLite after each run."""
    send_samples: bool = False
    """Lets rows, ids and values into the artifacts and logs of a Prefect server that nearkin did not start."""

    def inputs(self) -> dict[str, Input]:
        """Every table that the job reads, by its key in the job, such as `source` or `attributes.aisle.tree`."""
        raise NotImplementedError
