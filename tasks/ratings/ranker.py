"""Lists the neighbours of a partition of the items or users."""

import pyarrow as pa

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import from_table, lengths, numbers
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ratings.neighbours import finder
from nearkin.tasks.ratings.search.searcher import Searcher


class RatingsRanker:
    """Gives `neighbours`, and the neighbours' weights in predictions and top lists as `internal.links`."""

    def __init__(self, job: RatingsJob, prepared: Tables, options: Options) -> None:
        self.ids, self.weighs = prepared["ids"]["id"].combine_chunks(), job.uses_neighbours
        entries, count, searcher = prepared["vectors"], len(self.ids), Searcher(options)
        vectors = from_table(entries, (count, int(numbers(entries["feature"]).max(initial=0)) + 1))
        self.is_rated = lengths(vectors) > 0
        alike = from_table(prepared["alike"], (count, count)) if "alike" in prepared else None
        allowed = numbers(prepared["allowed"][0]) if "allowed" in prepared else None
        self.listed = finder(job, searcher, vectors, alike, allowed)
        # An item that `items.where` leaves out is in no list, but its ratings still count in predictions.
        self.unlimited = finder(job, searcher, vectors, alike) if allowed is not None and self.weighs else None

    def rank(self, partition: pa.Table) -> Tables:
        codes = numbers(partition["code"])
        pairs = self.listed(codes)
        neighbours = pairs.drop_columns("weight")
        for place, side in enumerate(("source", "target")):
            neighbours = neighbours.set_column(place, f"{side}_id", self.ids.take(pairs[side]))
        links = (self.unlimited(codes) if self.unlimited else pairs).select(["source", "target", "weight"])
        counts = (numbers(links["weight"]) > 0) & self.is_rated[numbers(links["target"])] & self.weighs
        return {"neighbours": neighbours, "internal.links": links.filter(counts)}
