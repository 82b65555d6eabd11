"""The plain step runner. The flow passes a subclass that makes each step and each partition a Prefect task."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from nearkin.schemas.job import Job
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Ranker, Tables
from nearkin.tasks.pipeline.kinds import ranker_class
from nearkin.tasks.pipeline.store import Store


@dataclass(frozen=True)
class Step:
    action: Callable[[Any], None]
    """A method of Run, which gives the step its name and description."""
    needed: Callable[[Any], object] = lambda run: run.stale
    retried: bool = False
    """True if the step reaches other machines and is safe to repeat."""

    @property
    def name(self) -> str:
        return self.action.__name__


@dataclass
class Ranking:
    """Ranks the partitions of one step into a store."""

    step: str
    job: Job
    shared: Tables
    options: Options
    parts: Store

    @cached_property
    def _ranker(self) -> Ranker:
        return ranker_class(self.job, self.step)(self.job, self.shared, self.options)

    def rank(self, name: str, partition: pa.Table) -> None:
        self.parts.put(name, self._ranker.rank(partition))


class Runner:
    has_workers = False
    least_partitions = 1
    """A runner with several workers asks for enough to keep them all busy."""

    def __init__(self, tell: Callable[[str], None] = lambda news: None) -> None:
        self.tell = tell
        """Takes one line that says what the run is doing now."""
        self.seconds: dict[str, float] = {}
        self._shown = "", 0

    def step(self, step: Step, run: Any) -> None:
        self.tell(step.name)
        start = time.perf_counter()
        self.call(step, run)
        self.seconds[step.name] = time.perf_counter() - start

    def call(self, step: Step, run: Any) -> None:
        step.action(run)

    @contextmanager
    def workers(self, job: Job, folder: Path) -> Iterator[None]:
        """Keeps the workers running. `folder` is for files that the run removes."""
        yield

    def rank(self, ranking: Ranking, partitions: Iterator[tuple[str, pa.Table]]) -> Iterator[str]:
        """Yields each partition's name once its tables are in `ranking.parts`."""
        for name, partition in partitions:
            ranking.rank(name, partition)
            yield name

    def progress(self, step: str, done: int, total: int) -> None:
        """Shows each tenth of a step's partitions."""
        if (tenths := 10 * done // total) and (step, tenths) != self._shown:
            self._shown = step, tenths
            self.show_progress(step, done, total)

    def show_progress(self, step: str, done: int, total: int) -> None:
        if total > 1:
            self.tell(f"{step}: {done:,} of {total:,} partitions")
