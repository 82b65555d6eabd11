"""What the pipeline needs from a kind of job."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol

import pyarrow as pa

from nearkin.tasks.common.database import Connection

Tables = dict[str, pa.Table]
ReadRanked = Callable[[str], pa.Table]
"""Gives one of the Ranker's tables by its name: the rows of all partitions, in order."""


class Partitioned(NamedTuple):
    """The input of a step that works on one partition at a time."""

    shared: Tables
    """What every partition needs. It travels to other machines as Parquet."""
    total: int
    partitions: Iterable[pa.Table]


class Work(Protocol):
    """The steps of one job that run where the job was started. Made as `Work(job, db, options)`."""

    def ingest(self) -> None:
        """Reads the job's tables into `db`."""

    def validate(self) -> None:
        """Raises one JobError with every fault in them."""

    def workspaces(self) -> list[Connection]:
        """The databases that hold the rows that it read."""

    def prepare(self) -> Tables:
        """All that a Ranker needs besides the job. It travels to other machines as Parquet."""

    def partition_count(self) -> int: ...

    def partitions(self) -> Iterator[pa.Table]:
        """The rows to rank, in the same parts and order on every run with the same options."""

    def publish(self, prepared: Tables) -> dict[str, float]:
        """Adds its other tables and views to the database `result`, which already holds what the Ranker gave.

        Returns the counts for the summary.
        """


class RecommendingWork(Work, Protocol):
    """The Work of a job that has a `recommend` step."""

    def recommending(self, ranked: ReadRanked) -> Partitioned:
        """The fitted model, and the users in partitions."""


class Ranker(Protocol):
    """Ranks partitions for `rank` or `recommend`, on any machine.

    Made once in each process, as `Ranker(job, shared, options)`.
    """

    def rank(self, partition: pa.Table) -> Tables:
        """Rows for the result's tables, by table name, such as `neighbours`. Any slice of a partition is one too.

        A table named `temp.NAME` is not stored in the result: only later steps and `Work.publish` can read it.

        A Ranker that gives the partition itself as `internal.source`, and `source_id` in every table, is asked only
        for the rows that changed since the last run, so long as `prepared` did not.
        """
