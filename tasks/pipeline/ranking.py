"""The rank step: each partition's tables go into the work folder, under a name made from all that they depend on."""

import math
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from nearkin.schemas.job import Job
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.threads import ahead
from nearkin.tasks.common.work import Tables, Work
from nearkin.tasks.pipeline import changed_rows as rows
from nearkin.tasks.pipeline import fingerprints
from nearkin.tasks.pipeline.runner import Ranking, Runner
from nearkin.tasks.pipeline.store import Store
from nearkin.tasks.publish.previous import Previous


@dataclass
class Ranked:
    """Where the ranked rows are."""

    basis: str
    """The digest of all that a list depends on, other than its own source row."""
    parts: Store
    names: list[str] = field(default_factory=list)
    """The sets in `parts`, in order."""
    resumed: int = 0
    """How many of them an earlier try had finished."""
    kept: int = 0
    """How many source rows keep their lists from the previous result."""
    kept_from: str | None = None
    """That result's `run_id`."""


def rank(
    job: Job,
    db: Connection,
    work: Work,
    prepared: Tables,
    options: Options,
    runner: Runner,
    folder: Path,
    previous: Previous | None,
) -> Ranked:
    """Ranks what neither `folder` nor `previous` holds already."""
    basis = fingerprints.of_text(
        fingerprints.of_code(), job.model_dump_json(), *prepared, fingerprints.of_tables(prepared.values())
    )
    for stale in set(folder.glob("*")) - {folder / basis}:
        shutil.rmtree(stale)
    ranked = Ranked(basis, Store(str(folder / basis)))

    partitions = work.partitions()
    if previous:
        with previous.attached(db) as last:
            if last and last.basis == basis and "internal.source" in last.ranked:
                ranked.kept, ranked.kept_from = rows.compare(db, work), last.run_id
                partitions = rows.changed(db, work)

    count = work.partition_count()
    pieces = math.ceil(runner.least_partitions / max(count, 1))
    total, done = count * pieces, 0

    def advance() -> None:
        nonlocal done
        done += 1
        runner.progress(done, total)

    def unfinished() -> Iterator[tuple[str, pa.Table]]:
        named = ((fingerprints.of_tables([piece]), piece) for piece in _split(partitions, pieces))
        for name, partition in ahead(named, options.threads):
            if not partition.num_rows:
                advance()
                continue
            ranked.names.append(name)
            if ranked.parts.has(name):
                ranked.resumed += 1
                advance()
            else:
                yield name, partition

    for _ in runner.rank(Ranking(job, prepared, options, ranked.parts), unfinished()):
        advance()
    return ranked


def _split(partitions: Iterable[pa.Table], pieces: int) -> Iterator[pa.Table]:
    for partition in partitions:
        size = math.ceil(partition.num_rows / pieces)
        yield from (partition.slice(piece * size, size) for piece in range(pieces))
