"""A job's rows with what is known of them, and which of them are held out."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import to_numpy, whole
from nearkin.tasks.common.database import connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.neighbours.work import NeighboursWork
from nearkin.tasks.tune.evidence import Evidence, is_one_table
from nearkin.tasks.tune.label import Label
from nearkin.tasks.tune.matches import MatchTable
from nearkin.tasks.tune.trial import Trial
from nearkin.tasks.tune.truth import Truth

MAX_SOURCES = 200_000
"""Of a larger source a sample is taken, with the rows of which something is known first."""


class Study:
    def __init__(self, job: NeighboursJob, evidence: Evidence, options: Options) -> None:
        self.evidence, self.options = evidence, options
        name = evidence.label
        self.label = None if name is None else Label(job, name, options, categories=evidence.categories)
        self.job, self.notes = (self.label.scored, self.label.notes) if self.label else (job, [])
        with connect(options) as db:
            work = NeighboursWork(self.job, db, options)
            if self.label:
                self.label.join(work)
            work.ingest()
            work.validate()
            self.matches = MatchTable(self.job, evidence, db, options) if evidence.table else None
            prepared = work.prepare()
            self.source_count = work.tables["source"].rows
            self.whole = Trial(self._sample(work), prepared, options)
        if self.label:
            self.label.check(self.whole)
        if self.matches and self.matches.set_aside:
            self.notes.append(f"Faulty rows of {evidence.option} that were set aside: {self.matches.set_aside:,}.")

    def _sample(self, work: NeighboursWork) -> pa.Table:
        """The sources in a random order that their ids decide, so that any first few are a fair sample too."""
        sample = None
        for partition in work.partitions():
            split, lot = self.lots(partition["source_id"])
            if self.label:
                lot = lot + to_numpy(partition[self.label.attribute.s].is_null())
            elif self.matches:
                named = self.matches.rows["what" if self.matches.by_taste else "who"]
                lot = lot + ~to_numpy(pc.is_in(partition["source_id"], named))
            partition = partition.append_column("split", pa.array(split)).append_column("lot", pa.array(lot))
            sample = pa.concat_tables([sample, partition]) if sample else partition
            sample = sample.take(pa.array(np.argsort(to_numpy(sample["lot"]))[:MAX_SOURCES]))
        assert sample
        return sample.drop_columns("lot")

    def lots(self, ids: pa.ChunkedArray) -> list[np.ndarray]:
        with connect(self.options) as db:
            db.register("ids", pa.table({"id": ids}))
            return list(map(to_numpy, db.table(sql.render("tune/lots", seed=self.evidence.seed))))

    def held_out(self, trial: Trial) -> np.ndarray:
        return to_numpy(trial.sources["split"]) < self.evidence.holdout

    def training(self) -> Trial:
        """The rows that are not held out. In one table, a held-out row is no target either."""
        trial = self.whole.of_sources(np.flatnonzero(~self.held_out(self.whole)))
        kept = np.ones(len(trial.targets), bool)
        if is_one_table(self.job):
            kept &= self.lots(trial.targets["target_id"])[0] >= self.evidence.holdout
        if self.label:
            kept &= to_numpy(trial.targets[self.label.attribute.t].is_valid())
        return trial.of_targets(kept)

    def truth(self, trial: Trial) -> Truth:
        """What is known of the trial's pairs, worked out from its own rows alone."""
        if self.matches:
            return self.matches.among(whole(trial.sources["source_id"]), whole(trial.targets["target_id"]))
        assert self.label
        return self.label.truth(trial)
