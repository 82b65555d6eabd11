"""Restores from a neighbours result what its run prepared, so that new pairs are scored as the run scored them."""

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.attribute import Attribute, attributes_of
from nearkin.tasks.neighbours.attributes.words import casefolded
from nearkin.tasks.neighbours.picks.columns import pick_tables
from nearkin.tasks.neighbours.ranker import NeighboursRanker
from nearkin.tasks.results.once import once
from nearkin.tasks.results.prepared_scorer import PreparedScorer


class StoredFeatures:
    """The result is attached to `db` as `result`. Nothing is read until it is needed."""

    def __init__(self, job: NeighboursJob, db: Connection, options: Options) -> None:
        self.job, self.db, self.options = job, db, options

    def table(self, name: str) -> pa.Table:
        return self.db.table(f"from result.internal.{name}")

    @once
    def _states(self) -> Tables:
        return {name: self.table(name) for (name,) in self.db.rows(sql.render("neighbours/states"))}

    @once
    def attributes(self) -> list[Attribute]:
        """The job's attributes, then one for each rule that compares a column."""
        attributes = attributes_of(self.job, self._states)
        if self.db.rows("select max(format_version) from result.main.runs") == [(1,)]:
            for attribute in attributes:
                attribute.encoder.fold = casefolded
        return attributes

    @property
    def weighted(self) -> list[Attribute]:
        """The attributes that can add to a distance."""
        return [attribute for attribute in self.attributes if attribute.weight]

    @once
    def targets(self) -> Tables:
        """The prepared tables that have a row for each target, all in one order."""
        return {name: self.table(name) for name in ["target", *pick_tables(self.job)]}

    def ranker(self, rows: pa.Array | None = None) -> NeighboursRanker:
        """A ranker for one source at a time, of all the targets, or of those in these `rows`."""
        targets = {name: table if rows is None else table.take(rows) for name, table in self.targets.items()}
        ranker = NeighboursRanker(self.job, targets | self._states, self.options)
        ranker.scorer = PreparedScorer(ranker.attributes, self.options)
        return ranker
