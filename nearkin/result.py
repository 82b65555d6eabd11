"""A published result, for Python."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from nearkin import sql
from nearkin.display.answers import Displayed, Explanation, RankedList
from nearkin.display.lists import query_view, recommendations_view, shown_view
from nearkin.display.overview import overview
from nearkin.display.pairs import pair_view
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest import as_arrow
from nearkin.tasks.results import of_kind, opened
from nearkin.tasks.results.given_ids import column_of, with_given_ids
from nearkin.tasks.results.neighbours import NeighboursResult
from nearkin.tasks.results.once import once
from nearkin.tasks.results.ratings import RatingsResult
from nearkin.tasks.results.shown import SourceLists, UserAndItemLists, lists_of
from nearkin.tasks.results.threads import SharedConnection


class Result(Displayed):
    """A result file, open for reading. It blocks no run, and keeps giving the rows that it had when it was opened.

    Threads may share it. Pickled, it opens its file again.
    """

    def __init__(
        self, path: str | os.PathLike[str], options: Options | None = None, *, source_ids: pa.Array | None = None
    ) -> None:
        """`source_ids` is the caller's own column of ids, in whose type `predict` gives them back."""
        self._source_ids = source_ids
        self.path, self._file, self._options = Path(path), Path(path).resolve(), options
        self._reader = opened(self.path, options)
        self.job, self._is_open = self._reader.job, True
        self._tables = SharedConnection(self._reader.db, "use result")
        [self._run] = self.sql("select run_id, finished_at, counts from runs order by run desc limit 1").to_pylist()
        self.view = partial(overview, self.path, self.job, self._run)

    def sql(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None) -> pa.Table:
        """Runs a query on the result's tables. Pass values as `parameters`, for `?` or `$name`."""
        return self._tables.table(query, parameters)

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

    @once
    def _lists(self) -> SourceLists | UserAndItemLists:
        return lists_of(self._reader)

    def show(self, id: str | int, *, neighbours: bool = False, reasons: bool = True) -> RankedList:
        """The stored list of the source, user or item with this id or label. Without `reasons` it is quicker."""
        found = self._lists.show(str(id), neighbours=neighbours, reasons=reasons)
        return RankedList(found.rows, partial(shown_view, found, self.job))

    def explain(self, source_id: str | int, target_id: str | int) -> Explanation:
        """Any pair, listed or not, attribute by attribute or rating by rating. Labels may stand for the ids."""
        reader = self._reader
        source, target = reader.sources.of(reader.db, str(source_id)), reader.targets.of(reader.db, str(target_id))
        pair = reader.explain(source.id, target.id)
        return Explanation(**vars(pair), view=partial(pair_view, pair, source, target, self.job))

    def query(
        self,
        values: Mapping[str, Any] | None = None,
        /,
        *,
        k: int | None = None,
        where: str | None = None,
        neighbours: bool = False,
        **more: Any,
    ) -> RankedList:
        """The neighbours of a row that is in no table, as a run would rank them. Columns not given are blank.

        `where` is an SQL condition on the target's columns. It chooses targets, and changes no distance.
        """
        reader, values = of_kind(self._reader, NeighboursResult, "query"), {**(values or {}), **more}
        rows = reader.queries.nearest(values, k, where, reader.list_table(neighbours))
        return RankedList(
            rows, lambda: query_view(reader.queries.described(rows, values) if self._is_open else rows, where)
        )

    def recommend(
        self, items: Mapping[Any, float | None] | Iterable[Any], *, k: int | None = None, where: str | None = None
    ) -> RankedList:
        """What to recommend for a basket or a new user. `items` are ids, or ratings by id.

        `where` is an SQL condition on the columns of `items`.
        """
        rows = of_kind(self._reader, RatingsResult, "recommend").recommend(items, k, where)
        return RankedList(rows, partial(recommendations_view, rows, "for these items", []))

    def predict(
        self,
        pairs: Any = None,
        user: str | None = None,
        item: str | None = None,
        *,
        label: str | None = None,
        categories: bool = False,
    ) -> pa.Table:
        """Of a ratings result: the table `pairs`, of users and items, with the predicted rating of each row.

        Of a neighbours result: each source's estimate of the target's column `label`, which is its neighbours' weighted
        mean, or their vote for text and with `categories`.
        """
        if (pairs is None) == (label is None):
            raise JobError('`predict` takes a table of pairs for a ratings result, or label="column" for neighbours.')
        if label is not None:
            from nearkin.tasks.results.estimate import estimate

            job = of_kind(self._reader, NeighboursResult, "predict(label=...)").job
            rows = estimate(job, self._reader.db, label, categories=categories)
            return with_given_ids(rows, {"source_id": self._source_ids})
        reader = of_kind(self._reader, RatingsResult, "predict(pairs)")
        spec = Input.model_validate(pairs)
        given = None if spec.data is None else as_arrow(spec.data, "pairs")
        rows = reader.predict(spec.model_copy(update={"data": given}), user, item)
        texts = [field.name for field in rows.schema if field.type == pa.string()]
        return with_given_ids(rows, {name: column_of(given, name) for name in texts})

    def export(
        self,
        out: str | os.PathLike[str],
        table: str | None = None,
        columns: Sequence[str] = (),
        *,
        name: str | None = None,
        force: bool = False,
    ) -> None:
        """Writes a table as CSV, Parquet, XLSX or JSON Lines, or loads it into PostgreSQL or SQLite as `name`.

        The rows' own `columns` go beside their ids.
        """
        from nearkin.tasks.results.export import export_table

        columns = [columns] if isinstance(columns, str) else columns
        export_table(self._reader.db, self.job, out, table, columns, name=name, force=force)

    def report(self, out: str | os.PathLike[str], *, where: str | None = None) -> list[str]:
        """Writes one HTML file that works offline, of the rows that meet `where`. Returns what it says it left out."""
        from nearkin.tasks.results.report import write_report

        # A result called job.duckdb is known by its folder.
        title = self._file.parent.name if self.path.stem == "job" else self.path.stem
        return write_report(self._reader, title, Path(out), where)

    def close(self) -> None:
        self._is_open = False
        self._reader.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        # Prefect hashes a task's arguments for its cache. The run's id tells tonight's result from last night's.
        return {
            "path": str(self._file),
            "options": self._options,
            "source_ids": self._source_ids,
            "run_id": self._run["run_id"],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        Result.__init__(self, state["path"], state["options"], source_ids=state["source_ids"])
