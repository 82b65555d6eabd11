"""Loading 1M pairs into PostgreSQL and SQLite, beside the script that one would write instead."""

import csv
import os
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import Row, call
from nearkin import sql
from nearkin.schemas.job import parse_job
from nearkin.schemas.job.delivery import Delivery
from nearkin.tasks.common.database import Connection, connect
from nearkin.tasks.publish.delivery import deliver
from tests.support.postgres import PASSWORD, programs, running_server

PAIRS = 1_000_000
COLUMNS = "source_id text, target_id text, rank integer, distance double precision"
JOB = parse_job({"source": "unused.csv", "attributes": {"x": "numeric"}})


def rows(folder: Path) -> Iterator[Row]:
    names, file = (f"t{number}" for number in count()), folder / "pairs.csv"
    with connect() as db:
        db.execute("attach ':memory:' as result")
        db.execute(
            "create table result.neighbours as select (i // 10)::text as source_id,"
            f" (hash(i) % {PAIRS // 10})::text as target_id, (i % 10 + 1)::integer as rank, i / {PAIRS} as distance"
            f" from range({PAIRS}) as pairs (i) order by source_id, rank"
        )
        db.execute(f"copy result.neighbours to {sql.literal(file)} (header false)")

        def load(to: str, name: str) -> None:
            deliver(db, JOB, Delivery.model_validate({"to": to, "as": name}), os.urandom(8).hex())

        ours = call(lambda: load(str(folder / "ours.db"), next(names)))
        theirs = call(lambda: _script(file, folder / "theirs.db", next(names)))
        yield Row("1M pairs into SQLite", ours, "csv and executemany", theirs)
        if not programs():
            return
        with running_server(fsync=True) as server, patch.dict(os.environ, PGPASSWORD=PASSWORD):
            url, peer = server.create_database().url, r"psql's \copy and the key"
            theirs = call(lambda: _psql(file, url, next(names)))
            yield Row("1M pairs into PostgreSQL", call(lambda: load(url, next(names))), peer, theirs)
            load(url, "nightly")
            for share in (0.05, 1):
                _change(db, share)
                ours = call(lambda: load(url, "nightly"), repeats=1)
                yield Row(f"the same again, {share:.0%} of the lists changed", ours, peer, theirs)


def _change(db: Connection, share: float) -> None:
    db.execute(f"update result.neighbours set distance = distance + 1 where hash(source_id) % 100 < {share * 100}")


def _psql(file: Path, url: str, table: str) -> None:
    commands = [
        f"create table {table} ({COLUMNS})",
        rf"\copy {table} from {sql.literal(file)} csv",
        f"alter table {table} add primary key (source_id, rank)",
    ]
    subprocess.run([programs() / "psql", "-Xq", url, *(f"--command={command}" for command in commands)], check=True)


def _script(file: Path, database: Path, table: str) -> None:
    with closing(sqlite3.connect(database)) as db, db, file.open() as lines:
        db.execute(f"create table {table} ({COLUMNS})")
        db.executemany(f"insert into {table} values (?, ?, ?, ?)", csv.reader(lines))
        db.execute(f"create unique index {table}_key on {table} (source_id, rank)")
