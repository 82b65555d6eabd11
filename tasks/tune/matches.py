"""Reads `--pairs` or `--ratings`, and turns either into known matches."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.job.ratings import Ratings, RatingsJob
from nearkin.schemas.tables import Check, ColumnSpec
from nearkin.schemas.wording import listed
from nearkin.tasks.common.arrays import to_numpy, whole
from nearkin.tasks.common.database import Connection, connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import Csr, pattern
from nearkin.tasks.ingest import ROW, ingest
from nearkin.tasks.ingest.readers.sources import open_sheets
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.pipeline.steps import rank_in_memory
from nearkin.tasks.tune.evidence import Evidence, is_one_table
from nearkin.tasks.tune.truth import Matches
from nearkin.tasks.validate import validate


class MatchTable:
    """`rows` has `who`, `what` and, for ratings, `rating`."""

    def __init__(self, job: NeighboursJob, evidence: Evidence, db: Connection, options: Options) -> None:
        assert evidence.table
        self.job, self.evidence, self.options = job, evidence, options
        self.by_taste = bool(evidence.ratings) and is_one_table(job)
        """The raters are in neither table, and two rows match where the same people liked both."""
        who, what, *rating = self._columns(evidence.table)
        needs = [
            ColumnSpec(
                who, "id", evidence.option, filled=True, checks=[] if self.by_taste else [self._known(db, "source")]
            ),
            ColumnSpec(what, "id", evidence.option, filled=True, checks=[self._known(db, "target")]),
            *(ColumnSpec(column, "number", evidence.option, filled=True) for column in rating),
        ]
        table = ingest(db, "matches", evidence.table, needs)
        read = table.rows
        validate(table, needs, job)
        self.set_aside = read - table.rows
        self.rows = pa.table(table.read(needs), ["who", "what", "rating"][: len(needs)])

    def _columns(self, spec: Input) -> list[str]:
        job, evidence = self.job, self.evidence
        example = "USER,ITEM,RATING" if evidence.ratings else "SOURCE,TARGET"
        if evidence.columns:
            columns = [column.strip() for column in evidence.columns.split(",")]
            if not 2 <= len(set(map(folded, columns))) == len(columns) <= len(example.split(",")):
                raise JobError(f"--columns takes different columns of {evidence.option}, as {example}.")
            return columns
        source, target = (rows.id or "id" for rows in (job.source, job.target or job.source))
        usual = [["user_id", "item_id"], ["user_id", target]]
        usual = usual if self.by_taste else [["source_id", "target_id"], [source, target], *usual]
        [sheet, *_] = open_sheets(spec, evidence.option, [name for pair in usual for name in pair])
        for pair in usual:
            columns = pair + ["rating"] * bool(evidence.ratings)
            if len(set(map(folded, columns)) & set(map(folded, sheet.headers))) == len(columns):
                return columns
        raise JobError(
            f"{sheet.label} has the columns {listed(sheet.headers)}. Say which is which with --columns {example}."
        )

    def _known(self, db: Connection, side: str) -> Check:
        """A row that `where` leaves out is still known. Its pairs are passed over."""
        rows = getattr(self.job, side) or self.job.source
        need = ColumnSpec(rows.id or ROW, "id", f"{side}.id")
        [ids] = ingest(db, f"whole_{side}", rows.model_copy(update={"where": None}), [need]).read([need])
        remedy = "Correct or remove those rows. Ids are text, so 007 is not 7."
        return Check(partial(pc.is_in, value_set=ids), f"not ids of the {side}", remedy)

    def among(self, sources: pa.Array, targets: pa.Array) -> Matches:
        """The matches between these ids. No row of another source or, by taste, of another item has a say."""
        who, what = self.rows.columns[:2]
        if self.by_taste:
            seen = pc.is_in(what, pa.concat_arrays([sources, targets]))
            who, what = self._liked_together(self._liked(self.rows.filter(seen)))
        elif self.evidence.ratings:
            who, what = self._liked(self.rows).columns
        own, other = to_numpy(pc.index_in(who, sources), -1), to_numpy(pc.index_in(what, targets), -1)
        kept = (own >= 0) & (other >= 0) & ~(to_numpy(pc.equal(who, what)) & self.job.drops_self)
        known = Csr((np.ones(kept.sum()), (own[kept], other[kept])), shape=(len(sources), len(targets)))
        return Matches(pattern(known))

    def _liked(self, ratings: pa.Table) -> pa.Table:
        if "rating" not in ratings.column_names:
            return ratings
        with connect(self.options) as db:
            return db.register("ratings", ratings).table(sql.render("tune/liked"))

    def _liked_together(self, likes: pa.Table) -> list[pa.Array]:
        if not len(likes):
            return list(map(whole, likes.columns))
        likes = likes.group_by(["who", "what"], use_threads=False).aggregate([])
        ratings = Ratings(data=likes, user="who", item="what")
        pairs = rank_in_memory(RatingsJob(ratings=ratings, measure="cosine", k=self.job.k, recommend=0), self.options)
        return [whole(pairs["neighbours"][side]) for side in ("source_id", "target_id")]
