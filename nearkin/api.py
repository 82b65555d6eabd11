"""Runs jobs from Python, without Prefect."""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import pyarrow as pa

from nearkin.result import Result
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import load_job, parse_job
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.options import Options, given
from nearkin.tasks.ingest.log import each_warning_once
from nearkin.tasks.pipeline.steps import rank_in_memory, run_job
from nearkin.tasks.publish.result_file import result_path
from nearkin.tasks.results.given_ids import given_ids, with_arrow_tables, with_given_ids


def neighbours(
    source: Any, target: Any = None, *, id: Any = ..., attributes: Mapping[str, Any] | None = None, **keys: Any
) -> pa.Table:
    """Each source row's nearest target rows, as `source_id`, `target_id`, `rank` and `distance`. Writes no file.

    A table is a path; an Arrow, pandas, Polars or DuckDB table; or a dict of a table's keys in a job.
    `id` is the id column of both tables: "id" unless given, and None numbers the rows.
    With no `attributes`, they and the id are guessed as `nearkin init` does.
    The other keywords are a job's keys, such as `k` and `metric`, and `engine`, `threads`, `memory` and
    `partition_rows`. A fault in them or in the data raises JobError.
    In a job with picks, the rows are those of `picks`. Ids have their own type in a table in memory, and else are text.
    """
    options = _options(keys)
    if written := sorted(keys.keys() & {"out", "publish", "deliver", "checks"}):
        raise JobError(f"`nearkin.neighbours` writes no file, so it takes no `{written[0]}`. Use `nearkin.run`.")
    keys["source"] = _table(source, id)
    if target is not None:
        keys["target"] = _table(target, id)
    with each_warning_once():
        if attributes is None:
            from nearkin.tasks.propose import guess_job

            keys = guess_job(keys, options)
        else:
            keys["attributes"] = dict(attributes) if isinstance(attributes, Mapping) else attributes
        job = with_arrow_tables(parse_job(keys))
        assert isinstance(job, NeighboursJob)
        lists = rank_in_memory(job, options)
    return with_given_ids(lists.get("picks", lists["neighbours"]), given_ids(job))


def run(
    job: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    accept: bool = False,
    **keys: Any,
) -> Result:
    """Runs a job of either kind, given as a file or a dict of its keys, and publishes its result.

    `out` is the result file, which a job file has a default for. `force` runs it even if nothing has changed.
    `accept` publishes it although a check fails.
    The other keywords are `engine`, `threads`, `memory` and `partition_rows`.
    """
    options = _options(keys)
    if keys:
        raise TypeError(f"run() got an unexpected keyword argument {next(iter(keys))!r}. A job's keys go in the job.")
    if isinstance(job, Mapping):
        loaded = parse_job(dict(job))
        if not (out := out or loaded.out):
            raise JobError('A job given as a dict needs a result file. Pass out="result.duckdb".')
        path = Path(out)
    else:
        loaded = load_job(Path(job))
        path = result_path(loaded, Path(job), Path(out) if out else None)
    loaded = with_arrow_tables(loaded)
    run_job(loaded, path, options, force=force, accept=accept)
    return Result(path, source_ids=given_ids(loaded)["source_id"] if isinstance(loaded, NeighboursJob) else None)


def _options(keys: dict[str, Any]) -> Options:
    """Takes the keywords that say how to work out of `keys`."""
    return given(**{field.name: keys.pop(field.name, None) for field in fields(Options)})


def _table(table: Any, id: Any) -> dict[str, Any]:
    """A table as a dict of its keys, where its own `id` wins."""
    if not isinstance(table, Mapping):
        table = {"path" if isinstance(table, str | os.PathLike) else "data": table}
    return dict(table) if id is ... else {"id": id, **table}
