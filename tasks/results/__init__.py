"""Answers what people ask of a published result."""

from pathlib import Path

import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.publish.result_file import open_result
from nearkin.tasks.results.neighbours import NeighboursResult
from nearkin.tasks.results.ratings import RatingsResult

Reader = NeighboursResult | RatingsResult


def opened(path: Path, options: Options | None = None) -> Reader:
    """Its `db` has the result attached read-only as `result`. The caller closes that."""
    options = options or Options()
    db, job = open_result(path, options)
    return RatingsResult(job, db, options) if isinstance(job, RatingsJob) else NeighboursResult(job, db, options)


def shown(reader: Reader, id: str, neighbours: bool = False) -> pa.Table:
    """Recommendations or picks, where there are such and `neighbours` is not asked for, else the neighbours."""
    if isinstance(reader, NeighboursResult) and not neighbours and reader.job.has_picks:
        return reader.picks(id)
    if isinstance(reader, RatingsResult) and not neighbours and reader.recommends_to(id):
        return reader.stored.recommendations(id)
    return reader.neighbours(id)


def for_query(reader: Reader) -> NeighboursResult:
    if isinstance(reader, RatingsResult):
        raise JobError("`query` needs the result of a neighbours job. Ask a ratings result with `show` or `predict`.")
    return reader
