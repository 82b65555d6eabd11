"""Connections to PostgreSQL through ADBC. No message that leaves this module holds a password."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any
from urllib.parse import urlencode

import pyarrow as pa

from nearkin.schemas.errors import Fault, JobError
from nearkin.schemas.job.inputs import without_secrets

_CONNECT_SECONDS = 30
# The SQLSTATEs of a lost connection, a deadlock, a server that is short of something or shutting down, and a busy lock.
_TRANSIENT = ("08", "40", "53", "57P", "55P03")


def driver(database: str) -> Any:
    """The DB-API module of the ADBC driver for "PostgreSQL" or "SQLite"."""
    try:
        return import_module(f"adbc_driver_{database.lower()}.dbapi")
    except ImportError:
        message = f"The driver for {database} is not installed. Add it with: pip install 'nearkin[databases]'"
        raise JobError(Fault(message, message)) from None


def reason_of(error: Exception) -> str:
    """The database's own words, without the driver's prefixes and its copy of the query."""
    primary = dict(getattr(error, "details", ())).get(b"PG_DIAG_MESSAGE_PRIMARY")
    text = primary.decode(errors="replace") if primary else str(error).partition("\n")[0]
    return re.sub(r"^([A-Z_]+: +|\[\w+\] |Failed to [\w ]+: |Execution error \[\w+\]: )+", "", text).rstrip(".") + "."


class PostgresSession:
    """One transaction at a time. What has not been committed when the session ends is rolled back."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            return list(cursor.execute(query, parameters or None).fetchall())

    def schema(self, query: str) -> pa.Schema:
        """The columns that a query would give. It is not run."""
        with self._connection.cursor() as cursor:
            return cursor.adbc_execute_schema(query)

    def batches(self, query: str) -> Iterator[pa.RecordBatch]:
        with self._connection.cursor() as cursor:
            yield from cursor.execute(query).fetch_record_batch()

    def append(self, table: Sequence[str], rows: pa.RecordBatchReader) -> None:
        """Copies rows into the table, which is given as its schema and name."""
        with self._connection.cursor() as cursor:
            cursor.adbc_ingest(table[1], rows, "append", db_schema_name=table[0])

    def commit(self) -> None:
        self._connection.commit()

    def is_alive(self) -> bool:
        with suppress(driver("PostgreSQL").Error, OSError):
            self._connection.rollback()
            return self.rows("select 1") == [(1,)]
        return False


@contextmanager
def postgres_session(url: str, doing: str) -> Iterator[PostgresSession]:
    """A failure that may pass is a ConnectionError, and any other a JobError. `doing` completes "could not ..."."""
    adbc, failed = driver("PostgreSQL"), f"{without_secrets(url)}: could not {doing}."
    with _connect(url) as connection:
        session = PostgresSession(connection)
        try:
            yield session
        # An error in the middle of a stream arrives through Arrow, with no SQLSTATE.
        except (adbc.Error, pa.ArrowInvalid, OSError) as error:
            if (getattr(error, "sqlstate", None) or "").startswith(_TRANSIENT):
                raise ConnectionError(f"{failed} PostgreSQL says: {reason_of(error)}") from None
            if not session.is_alive():
                raise ConnectionError(f"{failed} The connection was lost.") from None
            raise JobError(Fault(f"{failed} PostgreSQL says: {reason_of(error)}", failed)) from None


def _connect(url: str) -> Any:
    adbc = driver("PostgreSQL")
    settings: dict[str, object] = {"client_encoding": "UTF8", "fallback_application_name": "nearkin"}
    if "connect_timeout" not in url and "PGCONNECT_TIMEOUT" not in os.environ:
        settings["connect_timeout"] = _CONNECT_SECONDS
    # A question mark in the login is part of the password.
    has_parameters = re.match(r"\w+://([^/@]*@)?+[^?]*\?", url)
    try:
        return adbc.connect(url + ("&" if has_parameters else "?") + urlencode(settings))
    except adbc.Error as error:
        reason = reason_of(error)
    # libpq gives these failures no code. Until it has reached a server, it quotes any part of the URL that is faulty.
    if re.search(r"://[^@/]*:.*@|password=", url) and not reason.startswith("connection to server"):
        reason = re.sub(r'".*"', '"…"', reason)
    message = f"{without_secrets(url)}: could not connect: {reason}"
    if re.search("password|does not exist|pg_hba|invalid", reason):
        message += "\nCheck the URL. The password comes from PGPASSWORD or ~/.pgpass."
        raise JobError(Fault(message, message))
    raise ConnectionError(message)
