"""Delivers to PostgreSQL.

A table that exists is never swapped for another, so its grants, indexes and views stay, and readers need no lock that
the load holds. Only the rows that differ are deleted and inserted.
"""

from duckdb.sqltypes import DuckDBPyType

from nearkin import sql
from nearkin.schemas.job.inputs import without_secrets
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.adbc import PostgresSession, postgres_session
from nearkin.tasks.publish.delivery.shipment import MARK, Shipment, foreign_table, missing_columns

_BATCH_ROWS = 2**16
_WAIT_SECONDS = 300
# For each of DuckDB's types, the one that it is sent as and PostgreSQL's name for that. Any other is sent as text.
_TYPES = {
    **{name: (name, name) for name in ("boolean", "smallint", "integer", "bigint", "date")},
    "float": ("float", "real"),
    "double": ("double", "double precision"),
    "tinyint": ("smallint", "smallint"),
    "blob": ("blob", "bytea"),
    "timestamp with time zone": ("timestamptz", "timestamp with time zone"),
    **dict.fromkeys(["utinyint", "usmallint", "uinteger"], ("bigint", "bigint")),
    **dict.fromkeys(
        ["timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"], ("timestamp", "timestamp without time zone")
    ),
    "varchar": ("varchar", "text"),
}
_IN_ARRAYS = ("boolean", "smallint", "integer", "bigint", "float", "double", "varchar")


def load_postgres(shipment: Shipment, url: str, name: str) -> bool:
    """Loads the rows into the table `name`. Returns False if it already had them."""
    with postgres_session(url, f"deliver {quoted(name)}") as session:
        return PostgresLoad(session, shipment, without_secrets(url), name).run()


def _types_of(of: DuckDBPyType) -> tuple[str, str]:
    """The DuckDB type that a column is sent as, and the PostgreSQL type that it is stored as."""
    if of.id == "decimal":
        return str(of), "numeric"
    if of.id in ("list", "array") and (element := of.child.id) in _IN_ARRAYS:
        sent, stored = _TYPES[element]
        return f"{sent}[]", f"{stored}[]"
    return _TYPES.get(of.id, _TYPES["varchar"])


class PostgresLoad:
    def __init__(self, session: PostgresSession, shipment: Shipment, where: str, name: str) -> None:
        self.session, self.shipment, self.where, self.name = session, shipment, where, name
        self.sent = {column: _types_of(of)[0] for column, of in shipment.columns.items()}
        self.stored = {column: _types_of(of)[1] for column, of in shipment.columns.items()}
        self.new_rows = shipment.cast(self.sent)
        session.rows("set transaction isolation level read committed")
        # As in PostgreSQL's own SQL, a name is in lower case unless it is in double quotes.
        self.path: list[str] = list(*session.rows(sql.render("deliver/postgres_name"), name))
        self.table = ".".join(map(sql.name, self.path))

    def run(self) -> bool:
        session, comment = self.session, f"{MARK}, which replaces its rows. Version {self.shipment.version}."
        self._take_turn()
        match session.rows(sql.render("deliver/postgres_table"), *self.path):
            case []:
                self._create()
            case [(found, _, _)] if MARK not in found:
                raise foreign_table(self.where, self.name)
            case [(found, _, _)] if found == comment and self._count() == self.shipment.rows:
                return False
            case [(_, columns, types)]:
                self._add_columns(dict(zip(columns, types, strict=True)))
                self._update([column for column in columns if column not in self.stored])
        session.rows(f"comment on table {self.table} is {sql.literal(comment)}")
        session.commit()
        return True

    def _take_turn(self) -> None:
        """Waits until no other transaction is delivering to this table, but not for ever."""
        self.session.rows(f"set local lock_timeout = '{_WAIT_SECONDS}s'")
        self.session.rows("select pg_advisory_xact_lock(hashtext($1))::text", f"nearkin {self.table}")

    def _count(self) -> int:
        [(count,)] = self.session.rows(f"select count(*) from {self.table}")
        return count

    def _copy(self, query: str, path: list[str]) -> None:
        self.session.append(path, self.shipment.db.batches(query, _BATCH_ROWS))

    def _create(self) -> None:
        columns = ", ".join(f"{sql.name(column)} {of}" for column, of in self.stored.items())
        self.session.rows(f"create table {self.table} ({columns})")
        self._copy(self.new_rows, self.path)
        if self.shipment.key:
            self.session.rows(f"alter table {self.table} add primary key ({_listed(self.shipment.key)})")

    def _add_columns(self, present: dict[str, str]) -> None:
        """Adds the missing columns in a short transaction of its own, as that does lock readers out."""
        if missing := missing_columns(self.shipment, self.stored, present, self.where, self.name):
            additions = (f"add column if not exists {sql.name(column)} {of}" for column, of in missing.items())
            self.session.rows("set local lock_timeout = '2s'")
            self.session.rows(f"alter table {self.table} {', '.join(additions)}")
            self.session.commit()
            self._take_turn()

    def _update(self, others: list[str]) -> None:
        """`others` are the columns that the new rows lack. A row that is left alone would keep old values in them."""
        key, session = self.shipment.key, self.session
        stale = others and session.rows(f"select 1 from {self.table} where num_nonnulls({_listed(others)}) > 0 limit 1")
        if key and not stale and self._count_changes() <= self.shipment.rows / 2:
            session.rows(
                f"create temporary table gone on commit drop as select {_listed(key)} from {self.table} limit 0"
            )
            self._copy(f"select {_listed(key)} from changed_rows where was_there", ["pg_temp", "gone"])
            session.rows("analyze pg_temp.gone")
            session.rows(f"delete from {self.table} where ({_listed(key)}) in (table pg_temp.gone)")
            wanted = f"from ({self.new_rows}) semi join changed_rows using ({_listed(key)}) order by {_listed(key)}"
            self._copy(wanted, self.path)
        else:
            session.rows(f"delete from {self.table}")
            self._copy(self.new_rows, self.path)

    def _count_changes(self) -> int:
        """Makes DuckDB's table `changed_rows`. Reading every row back costs far less than writing every row again."""
        db = self.shipment.db
        db.execute(f"create temporary table old_rows as from ({self.new_rows}) limit 0")
        columns = (sql.name(column) + "::text" * (of == "numeric") for column, of in self.stored.items())
        for batch in self.session.batches(f"select {', '.join(columns)} from {self.table}"):
            db.register("batch", batch).execute("insert into old_rows from batch")
        query = sql.render("deliver/changed_rows", new_rows=self.new_rows, key=self.shipment.key, columns=self.sent)
        [(count,)] = db.rows(query)
        return count


def _listed(columns: list[str]) -> str:
    return ", ".join(map(sql.name, columns))
