"""Answers what people ask of a published result."""

from pathlib import Path
from typing import TypeVar

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.publish.result_file import open_result
from nearkin.tasks.results.neighbours import NeighboursResult
from nearkin.tasks.results.ratings import RatingsResult
from nearkin.tasks.results.threads import SharedConnection

Reader = NeighboursResult | RatingsResult
Kind = TypeVar("Kind", NeighboursResult, RatingsResult)


def opened(path: Path, options: Options | None = None) -> Reader:
    """The reader's `db` has the result attached read-only as `result`, for any thread. The caller closes it."""
    options = options or Options()
    root, job = open_result(path, options)
    db = SharedConnection(root)
    return RatingsResult(job, db, options) if isinstance(job, RatingsJob) else NeighboursResult(job, db, options)


def of_kind(reader: Reader, kind: type[Kind], question: str) -> Kind:
    """The reader, for a question that only one kind of result can answer."""
    if isinstance(reader, kind):
        return reader
    if kind is NeighboursResult:
        needed, advice = "neighbours", "a ratings result with `show`, `recommend` or `predict` on pairs"
    else:
        needed, advice = "ratings", "a neighbours result with `show`, `query` or `predict` on a label"
    raise JobError(f"`{question}` needs the result of a {needed} job. Ask {advice}.")
