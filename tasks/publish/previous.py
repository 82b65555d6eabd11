"""The result that a run will replace."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import Job, parse_job
from nearkin.tasks.common.database import Connection
from nearkin.tasks.publish.contents import checksum, entries, ours_among
from nearkin.tasks.publish.destination import beside
from nearkin.tasks.publish.record import ranking_keys
from nearkin.tasks.publish.result_file import Held, attach


@dataclass(frozen=True)
class LastRun:
    run_id: str
    job: str
    fingerprints: dict[str, str]
    counts: dict[str, float]
    ranked: list[str]
    """The tables that its Ranker gave."""

    @property
    def basis(self) -> str | None:
        return self.fingerprints.get("prepared")

    def had(self, fingerprints: dict[str, str]) -> bool:
        return fingerprints.items() <= self.fingerprints.items()

    def ranked_as(self, job: Job) -> bool:
        """True if its job asked for the same lists. Parsing it gives the keys of later releases their defaults."""
        try:
            return ranking_keys(parse_job(json.loads(self.job))) == ranking_keys(job)
        except JobError:
            return False

    def is_unedited(self, db: Connection) -> bool:
        """True if nearkin's own objects in `previous` are as this run left them."""
        ours = ours_among(entries(db, "previous"), db, "previous")
        return checksum(db, "previous", ours) == self.fingerprints.get("contents")


@dataclass(frozen=True)
class Previous:
    path: Path
    tell: Callable[[str], None]

    @contextmanager
    def attached(self, db: Connection, wait: float | None = None, name: str = "previous") -> Iterator[LastRun | None]:
        """Attaches the result read-only, which keeps writers out, and gives its last run; None if there is no file.

        A client may hold it for writing. With `wait`, that is an error after so many seconds; without, it gives None.
        """
        if not (self.path.exists() and self._attach(db, wait, name)):
            yield None
            return
        try:
            [(run_id, job, fingerprints, counts)] = db.rows(
                f"select run_id, job, fingerprints, counts from {name}.runs order by run desc limit 1"
            )
            ranked = []
            with suppress(duckdb.CatalogException, ValueError):  # A client dropped or emptied it.
                [(ranked,)] = db.rows(f"from {name}.internal.ranked")
            yield LastRun(run_id, job, json.loads(fingerprints), json.loads(counts), ranked)
        finally:
            db.execute(f"detach {name}")

    def absorb_log(self, db: Connection) -> None:
        """Checkpoints the log of a client that died, so that the swap need not remove it. A reader can prevent that."""
        if beside(self.path, "wal").exists():
            with self.attached(db) as last:
                if not last:
                    return
            with suppress(duckdb.IOException, duckdb.BinderException):
                db.execute(f"attach {sql.literal(self.path)} as logged (type duckdb); detach logged")

    def _attach(self, db: Connection, wait: float | None, name: str) -> bool:
        deadline = None
        while True:
            try:
                attach(db, self.path, name)
                return True
            except JobError as error:
                raise JobError(f"{error} A run will not replace it: choose another --out, or move it away.") from None
            except Held as error:
                if wait is None:
                    return False
                if deadline is None:
                    deadline = time.monotonic() + wait
                    self.tell(f"{error} Waiting up to {wait:g} s.")
                if time.monotonic() >= deadline:
                    raise Held(
                        f"{error} Close it there, or open it read-only, and run again: the ranked rows are kept."
                    ) from None
                time.sleep(0.2)
