"""Runs a step partition by partition, and keeps each finished one under a name made from all that it depends on."""

import math
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from nearkin.tasks.common.threads import ahead
from nearkin.tasks.pipeline import fingerprints
from nearkin.tasks.pipeline.runner import Ranking, Runner
from nearkin.tasks.pipeline.store import Store


@dataclass
class Ranked:
    """Where the tables of a step's partitions are."""

    parts: Store
    names: list[str] = field(default_factory=list)
    """The sets in `parts`, in order."""
    resumed: int = 0
    """How many of them an earlier try had finished."""

    def files(self) -> dict[str, list[str]]:
        """Each table's Parquet files."""
        tables = self.parts.tables(self.names[0]) if self.names else []
        return {table: [self.parts.path(name, table) for name in self.names] for table in tables}

    def read(self, table: str) -> pa.Table:
        return pa.concat_tables((self.parts.read(name, table) for name in self.names), promote_options="default")


def store_for(folder: Path, basis: str) -> Store:
    """The store in `folder` for partitions with this basis. Those with any other are removed."""
    for stale in set(folder.glob("*")) - {folder / basis}:
        shutil.rmtree(stale)
    return Store(str(folder / basis))


def rank_partitions(ranking: Ranking, partitions: Iterable[pa.Table], count: int, runner: Runner) -> Ranked:
    """Ranks those of the `count` partitions that the ranking's store does not hold already."""
    ranked = Ranked(ranking.parts)
    pieces = math.ceil(runner.least_partitions / max(count, 1))
    done = 0

    def advance() -> None:
        nonlocal done
        done += 1
        runner.progress(ranking.step, done, count * pieces)

    def unfinished() -> Iterator[tuple[str, pa.Table]]:
        named = ((fingerprints.of_tables([piece]), piece) for piece in _split(partitions, pieces))
        for name, partition in ahead(named, ranking.options.threads):
            if not partition.num_rows:
                advance()
                continue
            ranked.names.append(name)
            if ranked.parts.has(name):
                ranked.resumed += 1
                advance()
            else:
                yield name, partition

    for _ in runner.rank(ranking, unfinished()):
        advance()
    return ranked


def _split(partitions: Iterable[pa.Table], pieces: int) -> Iterator[pa.Table]:
    for partition in partitions:
        size = math.ceil(partition.num_rows / pieces)
        yield from (partition.slice(piece * size, size) for piece in range(pieces))
