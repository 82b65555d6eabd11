"""The plain step runner. A flow passes a subclass that makes each step a Prefect task."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import pyarrow as pa

from nearkin.schemas.job import Job
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Ranker, Tables
from nearkin.tasks.pipeline.kinds import ranker_for

if TYPE_CHECKING:
    from nearkin.tasks.pipeline.store import Store

T = TypeVar("T")


@dataclass
class Ranking:
    """Ranks partitions into a store."""

    job: Job
    prepared: Tables
    options: Options
    parts: "Store"

    @cached_property
    def _ranker(self) -> Ranker:
        return ranker_for(self.job, self.prepared, self.options)

    def rank(self, name: str, partition: pa.Table) -> None:
        self.parts.put(name, self._ranker.rank(partition))


class Runner:
    least_partitions = 1
    """A runner with several workers asks for enough to keep them all busy."""

    def __init__(self, tell: Callable[[str], None] = lambda news: None) -> None:
        self.tell = tell
        """Takes one line that says what the run is doing now."""
        self.seconds: dict[str, float] = {}
        self._tenths = 0

    def call(self, name: str, function: Callable[[], T]) -> T:
        return function()

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        self.tell(name)
        start = time.perf_counter()
        yield
        self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - start

    def step(self, name: str, function: Callable[[], T]) -> T:
        with self.timed(name):
            return self.call(name, function)

    @contextmanager
    def workers(self, job: Job, folder: Path) -> Iterator[None]:
        """Has whatever `rank` needs running. `folder` is for files that the run removes."""
        yield

    def rank(self, ranking: Ranking, partitions: Iterator[tuple[str, pa.Table]]) -> Iterator[str]:
        """Yields each partition's name once its tables are in `ranking.parts`."""
        for number, (name, partition) in enumerate(partitions, 1):
            self.call(f"rank {number}", partial(ranking.rank, name, partition))
            yield name

    def progress(self, done: int, total: int) -> None:
        if (tenths := 10 * done // total) != self._tenths:
            self._tenths = tenths
            self.show_progress(done, total)

    def show_progress(self, done: int, total: int) -> None:
        if total > 1:
            self.tell(f"rank: {done:,} of {total:,} partitions")
