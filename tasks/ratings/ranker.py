"""Lists the neighbours of a partition of the items or users."""

import pyarrow as pa

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import from_table, numbers
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ratings.neighbours import finder
from nearkin.tasks.ratings.search.searcher import Searcher


class RatingsRanker:
    def __init__(self, job: RatingsJob, prepared: Tables, options: Options) -> None:
        self.ids = prepared["ids"]["id"].combine_chunks()
        entries = prepared["vectors"]
        vectors = from_table(entries, (len(self.ids), int(numbers(entries["feature"]).max(initial=0)) + 1))
        self.nearest = finder(job, Searcher(options), vectors, prepared.get("alike"))

    def rank(self, partition: pa.Table) -> Tables:
        pairs = self.nearest(numbers(partition["code"]))
        neighbours = pairs.drop_columns("weight")
        for place, side in enumerate(("source", "target")):
            neighbours = neighbours.set_column(place, f"{side}_id", self.ids.take(pairs[side]))
        return {"neighbours": neighbours, "internal.links": pairs.select(["source", "target", "weight"])}
