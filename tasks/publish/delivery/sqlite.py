"""Delivers to an SQLite file.

This uses Python's own SQLite and not ADBC's. The caller may have the file open with it, and two copies of SQLite in one
process cannot see each other's locks.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from nearkin import sql
from nearkin.schemas.errors import JobError, RunError
from nearkin.schemas.wording import quoted
from nearkin.tasks.publish.delivery.shipment import MARK, Shipment, foreign_table, missing_columns

_BUSY_SECONDS = 30
_BATCH_ROWS = 2**14
_VERSIONS = "nearkin_deliveries"
# SQLite's type for each of DuckDB's, where that is not text, and the DuckDB type that each is sent as.
_STORED = {
    **dict.fromkeys(["boolean", "tinyint", "smallint", "integer", "bigint"], "integer"),
    **dict.fromkeys(["utinyint", "usmallint", "uinteger"], "integer"),
    **dict.fromkeys(["float", "double", "decimal"], "real"),
    "blob": "blob",
}
_SENT = {"integer": "bigint", "real": "double", "blob": "blob", "text": "varchar"}


def load_sqlite(shipment: Shipment, path: str, name: str) -> bool:
    """Loads the rows into the table `name`. Returns False if it already had them."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None)) as file:
            return _load(file, shipment, path, name)
    except sqlite3.Error as error:
        failed, code = f"{path}: could not deliver {quoted(name)}. SQLite says: {error}.", error.sqlite_errorcode % 256
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR):
            raise OSError(failed) from None
        raise (RunError if code == sqlite3.SQLITE_FULL else JobError)(failed) from None


def _load(file: sqlite3.Connection, shipment: Shipment, path: str, name: str) -> bool:
    table, types = sql.name(name), {column: _STORED.get(of.id, "text") for column, of in shipment.columns.items()}
    if _is_there(file, path, name) and _is_current(file, shipment, name):
        return False
    # Only with a write-ahead log can others read while a transaction commits.
    file.execute("pragma journal_mode = wal")
    file.execute("begin immediate")
    if _is_there(file, path, name):
        present = dict(file.execute("select name, type from pragma_table_info(?)", [name]))
        for column, of in missing_columns(shipment, types, present, path, name).items():
            file.execute(f"alter table {table} add column {sql.name(column)} {of}")
        file.execute(f"delete from {table}")
    else:
        file.execute(sql.render("deliver/sqlite_table", name=name, mark=MARK, types=types, key=shipment.key))
    insert = f"insert into {table} ({', '.join(map(sql.name, types))}) values ({', '.join('?' * len(types))})"
    for batch in shipment.db.batches(shipment.cast({column: _SENT[of] for column, of in types.items()}), _BATCH_ROWS):
        file.executemany(insert, zip(*(column.to_pylist() for column in batch.columns), strict=True))
    file.execute(f"create table if not exists {_VERSIONS} (name text collate nocase primary key, version text)")
    file.execute(f"replace into {_VERSIONS} values (?, ?)", [name, shipment.version])
    file.execute("commit")
    return True


def _definition(file: sqlite3.Connection, name: str) -> str | None:
    found = file.execute("select sql from sqlite_schema where name = ? collate nocase", [name]).fetchall()
    return found[0][0] if found else None


def _is_there(file: sqlite3.Connection, path: str, name: str) -> bool:
    definition = _definition(file, name)
    if definition and MARK not in definition:
        raise foreign_table(path, name)
    return bool(definition)


def _is_current(file: sqlite3.Connection, shipment: Shipment, name: str) -> bool:
    query = f"select version, (select count(*) from {sql.name(name)}) from {_VERSIONS} where name = ?"
    return bool(_definition(file, _VERSIONS)) and file.execute(query, [name]).fetchall() == [
        (shipment.version, shipment.rows)
    ]
