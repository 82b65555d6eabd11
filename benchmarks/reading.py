"""Reading a table, with every value verified, beside DuckDB's own readers, which trust a sample."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet

from benchmarks.catalogue import catalogue
from benchmarks.measure import Row, call
from nearkin import sql
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.database import connect
from nearkin.tasks.ingest import ingest


def rows(folder: Path) -> Iterator[Row]:
    table = catalogue(1_000_000, 0)
    needs = [ColumnSpec(name, {"i": "id", "n": "number", "c": "text"}[name[0]], name) for name in table.column_names]

    def ours(path: Path) -> None:
        with connect() as db:
            ingest(db, "source", Input(path=str(path)), needs)

    def theirs(path: Path) -> None:
        with connect() as db:
            db.execute(f"create table source as from {sql.literal(path)}")

    for kind, write in {"CSV": pyarrow.csv.write_csv, "Parquet": pyarrow.parquet.write_table}.items():
        path = folder / f"catalogue.{kind.lower()}"
        write(table, path)
        yield Row(f"read 1M rows of {kind}", call(partial(ours, path)), "DuckDB", call(partial(theirs, path)))
