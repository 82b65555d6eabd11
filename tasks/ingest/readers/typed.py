"""Reads tables that state their own types: Parquet, Arrow and DuckDB files, and Python objects."""

import struct
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.queries import one_select
from nearkin.tasks.common.database import Connection, connect
from nearkin.tasks.ingest.names import choose
from nearkin.tasks.ingest.sheet import Part, Sheet
from nearkin.tasks.ingest.storage import File

PART_ROWS = 2**17
_PART_BYTES = 2**24


def parts_of(batches: Iterable[pa.RecordBatch]) -> Iterator[Part]:
    done = 0
    for batch in batches:
        yield Part(batch.columns, range(done + 1, done + 1 + batch.num_rows))
        done += batch.num_rows


def read_parquet(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    import pyarrow.parquet as pq

    @contextmanager
    def opened() -> Iterator[pq.ParquetFile]:
        # An object store can send a part of a file, so nothing need be copied from it.
        direct = file.remote and not file.location.startswith("http")
        with file.open() if direct else file.local() as source:
            try:
                # As nanoseconds, Spark's timestamps would wrap round beyond the year 2262.
                yield pq.ParquetFile(source, pre_buffer=False, coerce_int96_timestamp_unit="us")
            except (pa.ArrowException, OSError) as error:
                if isinstance(error, OSError) and (direct or error.errno):
                    raise
                raise JobError(f"{file.label} can't be read as Parquet: {error} Write or copy it again.") from None

    def parts() -> Iterator[Part]:
        with opened() as parquet:
            about = parquet.metadata
            size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            rows = min(PART_ROWS, _PART_BYTES * about.num_rows // (size + 1) + 1)
            intervals = [column.path for column in parquet.schema if column.converted_type == "INTERVAL"]
            yield from parts_of(_with_intervals(batch, intervals) for batch in parquet.iter_batches(rows))

    with opened() as parquet:
        return Sheet(file.label, parquet.schema_arrow.names, parts, typed=True)


def read_arrow(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    with file.open() as stream:
        try:
            table = pa.ipc.open_file(stream.read()).read_all()
        except pa.ArrowInvalid as error:
            raise JobError(f"{file.label} can't be read as an Arrow file: {error}. Write or copy it again.") from None
    return Sheet(file.label, table.column_names, lambda: parts_of(table.to_batches(PART_ROWS)), typed=True)


def _with_intervals(batch: pa.RecordBatch, names: Collection[str]) -> pa.RecordBatch:
    """Arrow leaves Parquet's INTERVAL as its twelve bytes: months, days and milliseconds."""
    for place, name in enumerate(batch.schema.names if names else ()):
        if name in names:
            cells = (cell and struct.unpack("<III", cell) for cell in batch[place].to_pylist())
            spans = [cell and (cell[0], cell[1], cell[2] * 10**6) for cell in cells]
            batch = batch.set_column(place, name, pa.array(spans, pa.month_day_nano_interval()))
    return batch


def read_database(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    @contextmanager
    def opened() -> Iterator[tuple[Connection, str, str]]:
        with file.local() as path, connect() as db:
            try:
                db.execute(f"attach {sql.literal(path)} as input (type duckdb, read_only); use input")
                db.execute("set timezone = 'UTC'")
                yield db, *_query(db, spec, file.label)
            except duckdb.Error as error:
                if "Could not set lock" in str(error):
                    raise OSError(f"{file.label} is open for writing in another client. {error}") from None
                what = "by its `query`" if spec.query else "as a DuckDB file"
                raise JobError(f"{file.label} can't be read {what}: {error}") from None

    def parts() -> Iterator[Part]:
        with opened() as (db, query, _):
            yield from parts_of(db.batches(query, PART_ROWS))

    with opened() as (db, query, label):
        return Sheet(label, list(db.types(query)), parts, typed=True)


def _query(db: Connection, spec: Input, label: str) -> tuple[str, str]:
    """The query for the job's rows, and what messages call them."""
    if spec.query:
        db.execute("set enable_external_access = false")
        return one_select(spec.query), f"{label} (query)"
    found = db.rows("select table_schema, table_name from information_schema.tables where table_catalog = 'input'")
    tables = {f"{s}.{t}".removeprefix("main."): f"{sql.name(s)}.{sql.name(t)}" for s, t in sorted(found)}
    name = choose(tables, spec.table and spec.table.removeprefix("main."), label)
    # Arrow has no type for a time of day with an offset.
    zoned = [sql.name(column) for column, of in db.types(f"from {tables[name]}").items() if of == "TIME WITH TIME ZONE"]
    texts = f"replace ({', '.join(f'{column}::varchar as {column}' for column in zoned)})" if zoned else ""
    return f"select * {texts} from {tables[name]}", f"{label} (table {name})" if len(tables) > 1 else label


def read_object(data: Any, label: str) -> Sheet:
    table = as_arrow(data, label)
    part = Part(table.columns, range(1, table.num_rows + 1))
    return Sheet(label, table.column_names, lambda: iter([part]), typed=True)


def as_arrow(data: Any, label: str = "the table") -> pa.Table:
    """An Arrow, pandas, Polars or DuckDB table, a dict of columns or a list of dicts, as an Arrow table."""
    if isinstance(data, pa.Table):
        return data
    library = type(data).__module__.partition(".")[0]
    try:
        if library == "pandas" and hasattr(data, "columns"):
            named = [name for name in data.index.names if name is not None and name not in data.columns]
            data = data.reset_index(named) if named else data
            return pa.table([_column(column) for _, column in data.items()], names=list(map(str, data.columns)))
        if library == "polars":
            frame = data.lazy().collect()
            # Arrow has no integers of 128 bits.
            return frame.cast({name: str for name, of in frame.schema.items() if "Int128" in str(of)}).to_arrow()
        if isinstance(data, list) and all(isinstance(row, dict) for row in data):
            keys = dict.fromkeys(key for row in data for key in row)
            data = {key: [row.get(key) for row in data] for key in keys}
        if isinstance(data, dict):
            return pa.table({str(name): _column(column) for name, column in data.items()})
        return pa.table(data)
    except (pa.ArrowException, duckdb.Error, TypeError, ValueError) as error:
        raise JobError(
            f"{label}: this {type(data).__name__} can't be read as a table ({error}). "
            "Give a path, or an Arrow, pandas, Polars or DuckDB table."
        ) from None


def _column(values: Any) -> pa.Array:
    """A column that mixes types becomes text, so that its odd values can be named."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array([None if value is None or str(value) in ("nan", "<NA>") else str(value) for value in values])
