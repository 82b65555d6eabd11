"""A published result, for Python."""

import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.tasks.common.options import Options
from nearkin.tasks.results import for_query, opened, shown
from nearkin.tasks.results.pair import Pair
from nearkin.tasks.results.ratings import RatingsResult


class Result:
    """A result file, open for reading. It blocks no run, and keeps giving the rows that it had when it was opened."""

    def __init__(self, path: str | os.PathLike[str], options: Options | None = None) -> None:
        self.path = Path(path)
        self._reader = opened(self.path, options)
        self.job = self._reader.job
        # A DuckDB connection refuses a second caller, so threads that share a Result take turns.
        self._turn = threading.Lock()

    def sql(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None) -> pa.Table:
        """Runs a query on the result's tables. Pass values as `parameters`, for `?` or `$name`."""
        with self._turn, self._reader.db.cursor() as db:
            return db.execute("use result").table(query, parameters)

    @property
    def tables(self) -> list[str]:
        """The names of its tables and views."""
        return self.sql("show tables")["name"].to_pylist()

    def __getitem__(self, name: str) -> pa.Table:
        """A whole table, such as `result["contributions"]`."""
        if name not in self.tables:
            raise KeyError(f"{self.path} has no table {name!r}. It has {', '.join(self.tables)}.")
        return self.sql(f"from {sql.name(name)}")

    @property
    def neighbours(self) -> pa.Table:
        return self["neighbours"]

    @property
    def picks(self) -> pa.Table:
        return self["picks"]

    @property
    def recommendations(self) -> pa.Table:
        return self["recommendations"]

    def show(self, id: str | int, *, neighbours: bool = False) -> pa.Table:
        """One source's neighbours and what they differ in, or one user's recommendations and their reasons."""
        with self._turn:
            return shown(self._reader, str(id), neighbours)

    def explain(self, source_id: str | int, target_id: str | int) -> Pair:
        """Any pair, listed or not, attribute by attribute or rating by rating."""
        with self._turn:
            return self._reader.explain(str(source_id), str(target_id))

    def query(
        self, values: Mapping[str, Any] | None = None, /, *, k: int | None = None, neighbours: bool = False, **more: Any
    ) -> pa.Table:
        """The neighbours of a row that is in no table, as a run would rank them. Columns not given are blank."""
        with self._turn:
            return for_query(self._reader).query({**(values or {}), **more}, k, neighbours)

    def predict(self, pairs: Any, user: str | None = None, item: str | None = None) -> pa.Table:
        """A table of users and items, with the predicted rating of each row. Its columns are named as in the job."""
        if not isinstance(self._reader, RatingsResult):
            raise JobError("`predict` needs the result of a ratings job. Ask a neighbours result with `query`.")
        with self._turn:
            return self._reader.stored.predict(pairs, user, item)

    def export(
        self, out: str | os.PathLike[str], table: str | None = None, columns: Sequence[str] = (), *, force: bool = False
    ) -> None:
        """Writes a table as CSV, Parquet, XLSX or JSON Lines, with the rows' own `columns` beside their ids."""
        from nearkin.tasks.results.export import export_table

        columns = [columns] if isinstance(columns, str) else columns
        with self._turn:
            export_table(self._reader.db, self.job, Path(out), table, columns, force=force)

    def report(self, out: str | os.PathLike[str]) -> None:
        """Writes one HTML file that works offline."""
        from nearkin.tasks.results.report import write_report

        # A result called job.duckdb is known by its folder.
        title = self.path.resolve().parent.name if self.path.stem == "job" else self.path.stem
        with self._turn:
            write_report(self._reader, title, Path(out))

    def close(self) -> None:
        with self._turn:
            self._reader.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"nearkin.Result({str(self.path)!r})"
