"""Loads a job's code and the compiled search ahead of their use, while Prefect or a worker starts."""

from pathlib import Path

import pyarrow as pa

from nearkin.schemas.job import Job, parse_job
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.pipeline.kinds import ranker_class
from nearkin.tasks.pipeline.steps import rank_in_memory

_LARGE_BYTES = 500_000
"""A job with this much input will all but certainly use the index."""


def needs_index(job: Job, options: Options) -> bool:
    files = [Path(spec.path) for spec in job.inputs().values() if spec.path]
    large = sum(file.stat().st_size for file in files if file.is_file()) > _LARGE_BYTES
    return large and options.engine != "sql" and isinstance(job, NeighboursJob)


def warm_up(job: Job, *, index: bool) -> None:
    ranker_class(job)
    if index:
        rows = pa.table({"id": ["a", "b"], "x": [0, 1]})
        tiny = parse_job({"source": {"data": rows}, "attributes": {"x": {"type": "numeric"}}})
        rank_in_memory(tiny, Options("index", threads=1))
