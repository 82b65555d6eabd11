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
from nearkin.tasks.common.database import Connection
from nearkin.tasks.pipeline.fingerprints import of_text
from nearkin.tasks.publish.result_file import Held, attach


@dataclass(frozen=True)
class LastRun:
    run_id: str
    fingerprints: dict[str, str]
    counts: dict[str, float]
    ranked: list[str]
    """The tables that its Ranker gave."""

    @property
    def basis(self) -> str | None:
        return self.fingerprints.get("prepared")

    def had(self, fingerprints: dict[str, str]) -> bool:
        return fingerprints.items() <= self.fingerprints.items()


def checksum(db: Connection, database: str) -> str:
    """Of the lists, which a client may have edited."""
    found = []
    for table in ("neighbours", "picks", "recommendations"):
        with suppress(duckdb.CatalogException):
            found += db.schema(f"from {database}.main.{table}").names
            found += db.rows(sql.render("publish/checksum", database=database, table=table))[0]
    return of_text(*found)


@dataclass(frozen=True)
class Previous:
    path: Path
    tell: Callable[[str], None]

    @contextmanager
    def attached(self, db: Connection, wait: float | None = None) -> Iterator[LastRun | None]:
        """Attaches it as `previous`, which keeps writers out, and gives its last run; None if there is no file.

        A client may hold it for writing. With `wait`, that is an error after so many seconds; without, it gives None.
        """
        if not (self.path.exists() and self._attach(db, wait)):
            yield None
            return
        try:
            [(run_id, fingerprints, counts)] = db.rows(
                "select run_id, fingerprints, counts from previous.runs order by run desc limit 1"
            )
            [(ranked,)] = db.rows("from previous.internal.ranked")
            yield LastRun(run_id, json.loads(fingerprints), json.loads(counts), ranked)
        finally:
            db.execute("detach previous")

    def _attach(self, db: Connection, wait: float | None) -> bool:
        deadline = None
        while True:
            try:
                attach(db, self.path, "previous")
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
