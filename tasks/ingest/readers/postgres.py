"""Reads a PostgreSQL table, view or query, in batches and in a read-only transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.job.inputs import Input, without_secrets
from nearkin.schemas.queries import as_subquery
from nearkin.tasks.common.adbc import PostgresSession, postgres_session
from nearkin.tasks.common.arrays import nulls
from nearkin.tasks.ingest.cells import blanked
from nearkin.tasks.ingest.names import choose
from nearkin.tasks.ingest.readers.adbc import label_of, sort_order
from nearkin.tasks.ingest.readers.typed import parts_of
from nearkin.tasks.ingest.sheet import Part, Sheet

_MAX_DIGITS = 38
# What the server makes of the types that the driver would hand over as bytes, as cents or padded with spaces.
_CASTS = {
    "vector": "::real[]",
    "halfvec": "::real[]",
    "sparsevec": "::vector::real[]",
    "money": "::numeric::float8",
    "bpchar": "::text",
    "_bpchar": "::text[]",
    "_numeric": "::float8[]",
}
_DAYS_TO_2000 = 10_957


class Transfer(NamedTuple):
    """How a column is sent."""

    cast: str = ""
    decimal: pa.DataType | None = None
    """The type of a `numeric`, which arrives as text."""


def read_postgres(spec: Input) -> Sheet:
    url = str(spec.path)

    @contextmanager
    def opened() -> Iterator[PostgresSession]:
        with postgres_session(url, "run the `query`" if spec.query else "read the table") as session:
            session.rows("set transaction isolation level repeatable read, read only")
            # Either of these could change the order of rows that have no key to be sorted by.
            session.rows("set local synchronize_seqscans = off")
            session.rows("set local max_parallel_workers_per_gather = 0")
            yield session

    with opened() as session:
        table, query, key = (None, as_subquery(spec.query), []) if spec.query else _table(session, spec)
        columns = session.schema(f"select * from ({query}) as input")
    label = label_of(without_secrets(url), table)
    order = sort_order(spec, columns.names, key, label)

    def parts() -> Iterator[Part]:
        with opened() as session:
            transfers = _transfers(session, query, columns)
            casts = [transfer.cast for transfer in transfers]
            batches = session.batches(sql.render("databases/postgres_rows", query=query, casts=casts, order=order))
            columns_received = (list(map(_received, batch.columns, transfers)) for batch in batches)
            yield from parts_of(pa.record_batch(arrays, columns.names) for arrays in columns_received)

    return Sheet(label, columns.names, parts, typed=True)


def _table(session: PostgresSession, spec: Input) -> tuple[str, str, list[str]]:
    """The table's name, the query that reads it, and the columns of its primary key."""
    tables = {}
    for schema, name, visible, key in session.rows(sql.render("databases/postgres_tables")):
        qualified = not visible or (spec.table or "").lower().startswith(f"{schema.lower()}.")
        tables[f"{schema}.{name}" if qualified else name] = f"select * from {sql.name(schema)}.{sql.name(name)}", key
    table = choose(tables, spec.table, without_secrets(str(spec.path)))
    return table, *tables[table]


def _transfers(session: PostgresSession, query: str, columns: pa.Schema) -> list[Transfer]:
    transfers = [_transfer(column) for column in columns]
    # A numeric of no stated size is a float, unless it holds whole numbers, which may be ids too long for one.
    if unsized := [place for place, transfer in enumerate(transfers) if transfer is None]:
        [whole] = session.rows(sql.render("databases/postgres_whole", query=query, width=len(columns), places=unsized))
        for place, is_whole in zip(unsized, whole, strict=True):
            exact = Transfer(f"::numeric({_MAX_DIGITS}, 0)", pa.decimal128(_MAX_DIGITS, 0))
            transfers[place] = exact if is_whole else None
    return [transfer or Transfer("::float8") for transfer in transfers]


def _transfer(column: pa.Field) -> Transfer | None:
    """None for a numeric whose size is not stated, or is more than a decimal's."""
    name = column.metadata[b"POSTGRESQL:type"].decode()
    if name == "numeric":
        digits, scale = divmod(int(column.metadata.get(b"POSTGRESQL:typmod", -1)) - 4, 2**16)
        return Transfer(decimal=pa.decimal128(digits, scale)) if 0 <= scale <= digits <= _MAX_DIGITS else None
    if name in _CASTS:
        return Transfer(_CASTS[name])
    is_array = pa.types.is_list(column.type)
    element = column.type.value_type if is_array else column.type
    is_known = not (isinstance(element, pa.OpaqueType) or pa.types.is_nested(element))
    return Transfer("" if is_known else "::text[]" if is_array else "::text")


def _received(values: pa.Array, transfer: Transfer) -> pa.Array:
    if transfer.decimal:
        texts = values.storage
        return blanked(texts, pc.equal(texts, "nan")).cast(transfer.decimal)
    if pa.types.is_date32(values.type):
        return _with_infinities(values, np.int32, _DAYS_TO_2000)
    if pa.types.is_timestamp(values.type):
        return _with_infinities(values, np.int64, _DAYS_TO_2000 * 86_400 * 10**6)
    return values


def _with_infinities(times: pa.Array, integer: type[np.signedinteger], epoch: int) -> pa.Array:
    """PostgreSQL's infinities as DuckDB's. The driver overflows as it moves them from the year 2000 to 1970."""
    ticks, limits = times.view(pa.from_numpy_dtype(integer)).fill_null(0).to_numpy(), np.iinfo(integer)
    sent = ticks - integer(epoch)
    ticks = np.select([sent == limits.max, sent == limits.min], [limits.max, -limits.max], ticks).astype(integer)
    return pa.array(ticks, mask=nulls(times)).view(times.type)
