"""One run of a job: a method for each step, and what the steps hand on. `steps.py` has their order."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import cast

import pyarrow as pa

from nearkin.schemas.errors import RunError
from nearkin.schemas.job import Job
from nearkin.tasks.common.database import connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import RecommendingWork, Tables, Work
from nearkin.tasks.pipeline import changed_rows, fingerprints
from nearkin.tasks.pipeline.deliveries import deliver_all
from nearkin.tasks.pipeline.failures import plain_errors
from nearkin.tasks.pipeline.kinds import has_pick_step, picks_of, work_for
from nearkin.tasks.pipeline.ranking import Ranked, rank_partitions, store_for
from nearkin.tasks.pipeline.runner import Ranking, Runner
from nearkin.tasks.pipeline.store import Store
from nearkin.tasks.pipeline.summary import Summary
from nearkin.tasks.publish import parquet
from nearkin.tasks.publish.destination import Destination
from nearkin.tasks.publish.draft import Draft, Kept
from nearkin.tasks.publish.previous import Previous
from nearkin.tasks.publish.record import RunRecord


class Run:
    def __init__(self, job: Job, out: Path, options: Options, runner: Runner, *, force: bool, accept: bool) -> None:
        self.job, self.out, self.options, self.runner = job, out, options, runner
        self.force, self.accept = force, accept
        self.to = Destination(out.resolve())
        self.previous = Previous(self.to.path, runner.tell)
        self.record = RunRecord(job, runner.seconds)
        self.stale = True
        """False once the last result proves to be that of this job and these inputs."""
        self.ranked: dict[str, Ranked] = {}
        """By step."""
        self.kept: Kept | None = None
        self.delivered: list[tuple[str, int]] = []
        self._workspace, self._workers, self._drafting = ExitStack(), ExitStack(), ExitStack()

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Holds the result's lock, and whatever the steps open."""
        self.to.refuse_clashes(self.job)
        if self.job.publish == "parquet":
            parquet.refuse_foreign(self.to)
        with plain_errors(), self.to.claimed(self.runner.tell), self._workspace, self._workers, self._drafting:
            self._connect()
            yield
            parquet.sweep(self.to, wanted=self.job.publish == "parquet")

    def _connect(self) -> None:
        self._workspace.close()
        self.db = self._workspace.enter_context(connect(self.options, spill=self.to.scratch / "spill"))
        self._db_is_empty = True

    @property
    def files_tell_all(self) -> bool:
        return fingerprints.files_tell_all(self.job, self.record.fingerprints)

    def fingerprint(self) -> None:
        """Digests the job and its files, to see whether the result is up to date."""
        self._stamps = fingerprints.stamps(self.job)
        self.record.fingerprints = fingerprints.of_job(self.job) | fingerprints.of_files(self.job)
        self._compare_with_last(conclusive=self.files_tell_all)

    def ingest(self) -> None:
        """Reads the job's tables into DuckDB."""
        if not self._db_is_empty:  # An earlier try failed part of the way.
            self._connect()
        self._db_is_empty = False
        self.work: Work = work_for(self.job, self.db, self.options)
        self.work.ingest()
        if fingerprints.stamps(self.job) != self._stamps:
            # The digests may be of other bytes than were read, so the rows will be compared instead.
            self.record.fingerprints = fingerprints.of_job(self.job)

    def validate(self) -> None:
        """Holds the tables to their Pandera schemas."""
        self.work.validate()

    def compare(self) -> None:
        """Digests the rows that were read, where files cannot tell whether the result is up to date."""
        self.record.fingerprints["rows"] = fingerprints.of_rows(self.work.workspaces())
        self._compare_with_last(conclusive=True)

    def _compare_with_last(self, *, conclusive: bool) -> None:
        # Attaching also refuses a file that is no result, before any work is done.
        with self.previous.attached(self.db) as last:
            if not (conclusive and last and last.had(self.record.fingerprints)) or self.force:
                return
            if self.job.publish == "parquet" and not parquet.is_published(self.to, last.run_id):
                return
            if last.is_unedited(self.db):
                self.stale, self.record.counts = False, last.counts

    def prepare(self) -> None:
        """Works out what every partition needs, such as the targets' features."""
        self.prepared = self.work.prepare()

    def cluster(self) -> None:
        """Starts or joins the Dask cluster, and checks its workers."""
        self._workers.enter_context(self.runner.workers(self.job, self.to.scratch))

    def rank(self) -> None:
        """Finds the neighbours of each partition's rows, where no earlier run has."""
        basis = self.record.fingerprints["prepared"] = fingerprints.of_basis(self.job, self.prepared)
        partitions = self.work.partitions()
        if not (self.force or has_pick_step(self.job)):
            with self.previous.attached(self.db) as last:
                if last and last.basis == basis and "internal.source" in last.ranked and last.is_unedited(self.db):
                    self.kept = Kept(last.run_id, changed_rows.compare(self.db, self.work))
                    partitions = changed_rows.changed(self.db, self.work)
        self._by_partition("rank", basis, self.prepared, partitions, self.work.partition_count())

    def recommend(self) -> None:
        """Makes the top lists of each partition of the users."""
        shared, count, partitions = cast(RecommendingWork, self.work).recommending(self.ranked["rank"].read)
        self._by_partition("recommend", fingerprints.of_basis(self.job, shared), shared, partitions, count)

    def _by_partition(self, step: str, basis: str, shared: Tables, partitions: Iterable[pa.Table], count: int) -> None:
        ranking = Ranking(step, self.job, shared, self.options, store_for(self.to.parts / step, basis))
        self.ranked[step] = rank_partitions(ranking, partitions, count, self.runner)

    def pick(self) -> None:
        """Shares the targets out among all the sources' pools, within `capacity`."""
        store = Store(str(self.to.scratch))
        store.put("pick", picks_of(self.job, self.prepared, self.ranked["rank"].read, self.options))
        self.ranked["pick"] = Ranked(store, ["pick"])

    def draft(self) -> None:
        """Writes the new result beside the old one."""
        self._workers.close()
        self.previous.absorb_log(self.db)
        last = self._drafting.enter_context(self.previous.attached(self.db, self.options.wait))
        self._draft = Draft(self.db, self.to, self.record, last, self._drafting)
        files = {table: paths for ranked in self.ranked.values() for table, paths in ranked.files().items()}
        resumed = sum(ranked.resumed for ranked in self.ranked.values())
        self._draft.write(files, self.kept, lambda: self.work.publish(self.prepared), resumed)

    def check(self) -> None:
        """Holds the draft to the schemas of the outgoing tables, and to the job's checks."""
        self._draft.check(accept=self.accept)

    def publish(self) -> None:
        """Puts the draft in the result's place."""
        self._draft.publish()
        self._drafting.close()

    def deliver(self) -> None:
        """Loads the result's tables into each of the job's databases that lacks them."""
        with self.previous.attached(self.db, self.options.wait, "result") as published:
            if not published:
                raise RunError(f"{self.out} was removed before it could be delivered. Run the job again.")
            self.delivered.extend(deliver_all(self.db, self.job, self.out, published.run_id))

    def summary(self) -> Summary:
        accepted = [check.name for check in self.record.checks if not check.passed]
        return Summary(self.out, self.record.counts, self.runner.seconds, not self.stale, accepted, self.delivered)
