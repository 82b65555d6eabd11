"""Reads an SQLite table, view or query, in batches and read-only."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.queries import as_subquery
from nearkin.tasks.common.adbc import driver, reason_of
from nearkin.tasks.ingest.files import File
from nearkin.tasks.ingest.names import choose
from nearkin.tasks.ingest.readers.adbc import label_of, sort_order
from nearkin.tasks.ingest.readers.typed import parts_of
from nearkin.tasks.ingest.sheet import PART_CELLS, Part, Sheet

_BUSY_MS = 30_000
_MAX_PART_ROWS = 2**15
_TABLES = "select name from sqlite_schema where type in ('table', 'view') and name not glob 'sqlite_*' order by name"


def read_sqlite(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    with _opened(file) as cursor:
        names = [name for (name,) in cursor.execute(_TABLES).fetchall()]
        table = None if spec.query else choose(names, spec.table, file.label)
        query = as_subquery(spec.query or f"select * from {sql.name(str(table))}")
        headers = [column[0] for column in cursor.execute(f"select * from ({query}) limit 0").description]
    label = label_of(file.label, table)
    order = sort_order(spec, headers, [], label)

    def parts() -> Iterator[Part]:
        with _opened(file) as cursor:
            # A column's declared type binds nothing in SQLite, so its values are asked.
            [found] = cursor.execute(sql.render("databases/sqlite_types", query=query, width=len(headers))).fetchall()
            types = ["text" if name == "null" else name for name in found]
            rows = min(_MAX_PART_ROWS, PART_CELLS // len(headers))
            cursor.adbc_statement.set_options(**{"adbc.sqlite.query.batch_rows": str(rows)})
            cursor.execute(sql.render("databases/sqlite_rows", query=query, types=types, order=order))
            batches = cursor.fetch_record_batch()
            yield from parts_of(chain([batches.read_next_batch()[1:]], batches))

    return Sheet(label, headers, parts, typed=True)


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    adbc = driver("SQLite")
    with file.local() as path:
        try:
            with adbc.connect(f"{path.resolve().as_uri()}?mode=ro") as connection, connection.cursor() as cursor:
                cursor.execute(f"pragma busy_timeout = {_BUSY_MS}").fetchall()
                yield cursor
        except (adbc.Error, pa.ArrowInvalid, OSError) as error:
            # The driver passes on SQLite's words, but not its error code.
            if "database is locked" in str(error):
                raise OSError(f"{file.label} is locked by another client.") from None
            raise JobError(f"{file.label} could not be read. SQLite says: {reason_of(error)}") from None
