"""Puts a wait to use, by loading the code that a job will need."""

from pathlib import Path

import pyarrow as pa

from nearkin.schemas.job import Job, parse_job
from nearkin.tasks.common.options import Options
from nearkin.tasks.pipeline.kinds import import_kind, kind_of
from nearkin.tasks.pipeline.steps import rank_in_memory

_LARGE_BYTES = 500_000
"""A job with this much input will all but certainly use the index."""


def needs_index(job: Job, options: Options) -> bool:
    files = [Path(spec.path) for spec in job.inputs().values() if spec.path]
    large = sum(file.stat().st_size for file in files if file.is_file()) > _LARGE_BYTES
    return large and options.engine != "sql" and kind_of(job) == "neighbours"


def warm_up(job: Job, *, index: bool) -> None:
    import_kind(job)
    if index:
        rows = pa.table({"id": ["a", "b"], "x": [0, 1]})
        tiny = parse_job({"source": {"data": rows}, "attributes": {"x": {"type": "numeric"}}})
        rank_in_memory(tiny, Options("index", threads=1))
