"""A table once it is in DuckDB."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.errors import Fault, JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import ColumnSpec, Kind
from nearkin.schemas.wording import listed, nearest, quoted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest.cells import plain
from nearkin.tasks.ingest.findings import Finding
from nearkin.tasks.ingest.names import ROW
from nearkin.tasks.ingest.parsing.values import Style, read_values


@dataclass
class Table:
    """An input, held in DuckDB under `name`. Its column ROW numbers the input's rows from 1."""

    db: Connection
    name: str
    label: str
    spec: Input = field(default_factory=Input)
    rows: int = 0
    point: bool = True
    """True if its files' format implies a decimal point."""
    guessed: dict[str, str] = field(default_factory=dict)
    """The reading keys that were guessed and that a job should state, such as `encoding`."""
    names: dict[str, str] = field(default_factory=dict)
    """The stored name of each column that the job named."""
    file_types: dict[str, pa.DataType] = field(default_factory=dict)
    """The type that each of those columns had in its file, by its stored name."""
    styles: dict[tuple[str, Kind], Style] = field(default_factory=dict)
    """For columns that stay text because the job reads them in several ways."""
    places: list[tuple[int, str, Sequence[int] | np.ndarray]] = field(default_factory=list)
    """For each part: its first ROW, its file, and its rows' numbers there."""
    faults: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """With `faults`, what reading the table showed to be wrong. Validation reports them with its own."""
    raw: "Table | None" = None
    """The table before its `sql`, where rows of it are faulty. Validation reports them."""
    held: pa.Table | None = None
    """The table itself, where DuckDB has only a view of it."""
    unfiltered: str | None = None
    """The table in DuckDB that has the ids and labels from before `where`."""

    @property
    def columns(self) -> dict[str, str]:
        """The DuckDB type of each column but ROW, by its stored name."""
        return {name: of for name, of in self.db.types(f"from {sql.name(self.name)}").items() if name != ROW}

    def stored(self, column: str, key: str = "the job") -> str:
        """The name in DuckDB of a column that the job names."""
        if column == ROW or column in self.names:
            return self.names.get(column, ROW)
        columns = list(self.columns)
        if column in columns:
            self.names = {name: name for name in columns} | self.names
            return column
        remedy = nearest(column, columns) or f"Its columns are {listed(columns, 20)}."
        if column == "id":
            remedy += " Name the column that identifies a row with `id:`, or number the rows with `id: null`."
        missing = f"{self.label} has no column {quoted(column)}, which {key} needs."
        raise JobError(Fault(f"{missing} {remedy}", missing))

    def faulty_rows(self) -> pa.Table:
        return pa.table({ROW: np.concatenate([np.zeros(0, np.int64), *(finding.rows for finding in self.findings)])})

    def listed_columns(self) -> str:
        return listed([f"{name} {of}" for name, of in self.columns.items()], 30, quote=False)

    def locate(self, row: int) -> tuple[str, int]:
        """The file that holds a ROW, and its number as the user sees it there."""
        first, file, numbers = self.places[bisect_right(self.places, row, key=lambda place: place[0]) - 1]
        return file, int(numbers[row - first])

    def place(self, *rows: int) -> str:
        """Such as "rows 14, 52", with the file's name where the table has several."""
        places = [self.locate(row) for row in rows]
        numbers = [str(number) if file == self.label else f"{number} of {file}" for file, number in places]
        return f"row{'s' * (len(rows) > 1)} {', '.join(numbers)}"

    def stored_batches(self, needs: Sequence[ColumnSpec], size: int) -> Iterator[list[pa.Array]]:
        """In the file's order, `size` rows at a time: for each need, its column as stored."""
        names = [self.stored(need.column, need.key) for need in needs]
        if self.held is not None:
            for start in range(0, self.rows or 1, size):
                yield [plain(self.held[name][start : start + size]) for name in names]
            return
        order = {name: place for place, name in enumerate(dict.fromkeys(names))}
        # On a cursor of its own, the stream outlives the other queries that run meanwhile.
        with self.db.cursor() as cursor:
            query = f"select {', '.join(map(sql.name, order)) or ROW} from {sql.name(self.name)}"
            for batch in _resized(cursor.batches(query, size), size) if size < self.rows else [cursor.table(query)]:
                yield [plain(batch.column(order[name])) for name in names]

    def style(self, need: ColumnSpec) -> Style | None:
        return self.styles.get((self.stored(need.column), need.kind))

    def unit(self, need: ColumnSpec) -> str:
        """The sign of currency, per cent or a measure that a column of numbers has, if any."""
        style = self.style(need)
        return (style and style.unit) or ""

    def batches(self, needs: Sequence[ColumnSpec], size: int) -> Iterator[list[pa.Array]]:
        """In the file's order, `size` rows at a time: for each need, its column as read."""
        return self._read(needs, size) if self.rows else iter(())

    def read(self, needs: Sequence[ColumnSpec]) -> list[pa.Array]:
        """In the file's order: for each need, its whole column as read."""
        [columns] = self._read(needs, self.rows + 1)
        return columns

    def _read(self, needs: Sequence[ColumnSpec], size: int) -> Iterator[list[pa.Array]]:
        for columns in self.stored_batches(needs, size):
            yield [read_values(c, n.kind, n.blanks, self.style(n)) for c, n in zip(columns, needs, strict=True)]

    def keep_ids(self, needs: Sequence[ColumnSpec]) -> None:
        """Copies these columns, before `where` deletes rows."""
        self.unfiltered = f"unfiltered.{sql.name(self.name)}"
        columns = {ROW: None} | {sql.name(self.names[need.column]): None for need in needs if need.column in self.names}
        query = f"select {', '.join(columns)} from {sql.name(self.name)}"
        self.db.execute(f"create schema if not exists unfiltered; create or replace table {self.unfiltered} as {query}")

    def all_ids(self, need: ColumnSpec) -> pa.Array:
        """The ids or the labels as text, with those of the rows that `where` left out."""
        if not self.unfiltered:
            return self.read([replace(need, kind="id")])[0]
        column = sql.name(self.stored(need.column, need.key))
        return read_values(self.db.table(f"select {column} from {self.unfiltered}")[0], "id")

    def hold(self, table: pa.Table) -> None:
        self.held, self.rows = table, table.num_rows
        self.db.duck.from_arrow(table).create_view(self.name)

    def respell(self, column: str, old: pa.Array, new: pa.Array) -> None:
        """Gives a column's `old` values their `new` spelling."""
        if self.held is not None:
            texts = read_values(self.held[column], "text")
            values = pc.coalesce(new.take(pc.index_in(texts, old)), texts)
            self.hold(self.held.set_column(self.held.column_names.index(column), column, values))
        else:
            with self.db.cursor() as cursor:
                cursor.register("spellings", pa.table({"old": old, "new": new}))
                cursor.execute(sql.render("ingest/respell", table=self.name, column=column, row=ROW))

    def fix_places(self, column: str, places: int) -> None:
        """Makes a column of numbers such as 1.10 and 2.25 a decimal, which keeps the last zero, if they fit one."""
        with suppress(duckdb.ConversionException, duckdb.BinderException):
            self.db.execute(f"alter table {sql.name(self.name)} alter {sql.name(column)} type decimal(15, {places})")

    def remove(self, rows: np.ndarray) -> None:
        if self.held is not None:
            self.hold(self.held.filter(~np.isin(self.held[ROW], rows)))
        else:
            with self.db.cursor() as cursor:
                cursor.register("removed", pa.table({ROW: rows}))
                self.delete(cursor, f"{ROW} in (from removed)")

    def delete(self, cursor: Connection, condition: str) -> None:
        [(count,)] = cursor.rows(f"delete from {sql.name(self.name)} where {condition}")
        self.rows -= count


def _resized(batches: pa.RecordBatchReader, size: int) -> Iterator[pa.Table]:
    """DuckDB ends a batch wherever one of its row groups ends."""
    waiting = pa.Table.from_batches([], batches.schema)
    for batch in batches:
        waiting = pa.concat_tables([waiting, pa.Table.from_batches([batch])])
        if len(waiting) >= size:
            yield waiting[:size]
            waiting = waiting[size:]
    if len(waiting):
        yield waiting
