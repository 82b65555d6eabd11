"""The neighbours that a job lists: by its measure, and by content where items have attributes."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.rounding import BILLION
from nearkin.tasks.common.sparse import Csr, entries_of, filter_entries, lengths, table
from nearkin.tasks.ratings import measures
from nearkin.tasks.ratings.models import content
from nearkin.tasks.ratings.search.searcher import Nearest, Searcher


def finder(
    job: RatingsJob, searcher: Searcher, vectors: Csr, alike: Csr | None, allowed: np.ndarray | None = None
) -> Nearest:
    """`allowed` says which targets may be listed. Those in `alike` all may."""
    comparison = measures.comparison(job, vectors)
    if allowed is not None:
        postings = comparison.postings
        comparison = replace(comparison, postings=filter_entries(postings, allowed[postings.indices]))
    by_ratings = searcher.nearest(comparison)
    if alike is None or job.neighbours_of == "users":
        return by_ratings
    doubts = content.CONTENT_SIMILARITY * content.doubt(lengths(vectors))

    def blended(codes: np.ndarray) -> pa.Table:
        entries, owners = entries_of(alike, codes)
        pairs = {"source": codes[owners], "target": alike.indices[entries], "distance": alike.data[entries] / BILLION}
        tables = {"found": by_ratings(codes), "alike": table(pairs | {"doubt": doubts[codes][owners]})}
        return searcher.query("blend", tables, named=bool(job.measure), k=job.k)

    return blended


def distance_between(job: RatingsJob, two: Csr, options: Options) -> float | None:
    """The distance by ratings from the first of two vectors to the second. None where the measure gives none."""
    with Searcher(replace(options, engine="sql")) as searcher:
        found = searcher.nearest(measures.comparison(job, two))(np.zeros(1, np.int32))
    return found["distance"][0].as_py() if len(found) else None
