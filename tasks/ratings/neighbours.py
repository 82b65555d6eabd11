"""The neighbours that a job lists: by its measure, and by content where items have attributes."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.sparse import Csr, lengths, table
from nearkin.tasks.ratings.models import blend
from nearkin.tasks.ratings.search import measures
from nearkin.tasks.ratings.search.searcher import Nearest, Searcher


def finder(job: RatingsJob, searcher: Searcher, vectors: Csr, alike: pa.Table | None) -> Nearest:
    by_ratings = searcher.nearest(measures.comparison(job, vectors))
    if alike is None or job.neighbours_of == "users":
        return by_ratings
    doubts = blend.CONTENT_SIMILARITY * blend.doubt(lengths(vectors))

    def blended(codes: np.ndarray) -> pa.Table:
        sources = table({"source": codes, "doubt": doubts[codes]})
        tables = {"found": by_ratings(codes), "alike": alike, "sources": sources}
        return searcher.query("blend", tables, named=bool(job.measure), k=job.k)

    return blended
