"""Asks a published result about rows and pairs that it does not list."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import Faults, JobError
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import listed, nearest, quoted
from nearkin.tasks.common.arrays import to_lists
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ingest.parsing.values import Style, present, read_values
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.neighbours.attribute import Attribute, attributes_of
from nearkin.tasks.neighbours.contributions import contribution_values
from nearkin.tasks.neighbours.picks.standing import Standing, standing
from nearkin.tasks.neighbours.ranker import NeighboursRanker


@dataclass(frozen=True)
class Explanation:
    attributes: pa.Table
    """As in `contributions`."""
    distance: float | None
    dropped_by: list[str]
    """The rules that keep the pair off the list, however near it is."""


class Stored:
    """The result is attached to `db` as `result`."""

    def __init__(self, job: NeighboursJob, db: Connection, options: Options) -> None:
        self.job, self.db, self.options = job, db, options
        self.asked = 0

    def _table(self, name: str) -> pa.Table:
        return self.db.table(f"from result.internal.{name}")

    @cached_property
    def _states(self) -> Tables:
        names = self.db.rows(sql.render("neighbours/states"))
        return {name: self._table(name) for (name,) in names}

    @cached_property
    def _ranker(self) -> NeighboursRanker:
        prepared = {name: self._table(name) for name in ["target", *["boost"] * bool(self.job.boost)]}
        return NeighboursRanker(self.job, prepared | self._states, self.options)

    def query(self, values: Mapping[str, Any], k: int | None = None, picks: bool = False) -> pa.Table:
        """The neighbours or picks of a row with these values, by column. Columns that are not given are blank."""
        attributes, faults = self._ranker.attributes, Faults()
        given = self._by_column(values, attributes)
        row = {"source_id": pa.array(["query"], pa.string())}
        for attribute in attributes:
            with faults:
                needs = attribute.needs("source")
                row[attribute.s] = attribute.encode(
                    [self._read(given.get(folded(need.column)), need) for need in needs]
                )
        faults.raise_any()
        row |= {
            "own_row": pa.array(np.array([-1], np.int32)),
            "excluded": to_lists(np.zeros(2, int), pa.array(np.empty(0, np.int32))),
        }
        self.asked += 1
        source = pa.table(row)
        lists = self._ranker.lists(source, k or self.job.k, again=self.asked > 1)
        return self._ranker.with_ids(source, lists["picks" if picks else "neighbours"])

    def standing(self, source_id: str, target_id: str) -> Standing:
        """Of a known pair, in a job that has picks."""
        source = self.db.table(f"from result.internal.source where source_id = {sql.literal(source_id)}")
        [(row,)] = self.db.rows(f"select rowid from result.internal.target where target_id = {sql.literal(target_id)}")
        return standing(self._ranker, source, row)

    @staticmethod
    def _by_column(values: Mapping[str, Any], attributes: list[Attribute]) -> dict[str, Any]:
        """An attribute's name stands for its source column too."""
        columns = {a.name: a.columns("source")[0] for a in attributes if len(a.columns("source")) == 1}
        columns |= {column: column for a in attributes for column in a.columns("source")}
        known, given = {folded(name): column for name, column in columns.items()}, {}
        for name, value in values.items():
            if not (column := columns.get(name) or known.get(folded(name))):
                advice = nearest(name, columns) or f"It compares {listed(sorted(set(columns.values())), 20)}."
                raise JobError(f"{quoted(name)} is not a column that the job compares. {advice}")
            if folded(column) in given:
                raise JobError(f"{quoted(column)} is given twice, once as {quoted(name)}. Give it one value.")
            given[folded(column)] = value
        return given

    @cached_property
    def _formats(self) -> dict[tuple[str, str], str]:
        """The decimal mark, date order or unit of each source column that showed one."""
        try:
            return {(name, kind): choice for name, kind, choice in self.db.rows("from result.internal.formats")}
        except duckdb.CatalogException:
            return {}

    def _read(self, value: Any, need: ColumnSpec) -> pa.Array:
        """Text is read as in the source's column or, failing that, as nearkin prints it."""
        unit = self._formats.get((need.column, "unit"))
        kind = f"{need.kind} in {unit}" if unit else need.kind
        unreadable = f"{need.column}: {quoted(value)} is not a {kind}. Correct it, or leave it out."
        try:
            is_text = value is None or isinstance(value, str)
            cell = pa.array([value], pa.string()) if is_text else pa.array([value], from_pandas=True)
        except (pa.ArrowException, OverflowError):
            raise JobError(unreadable) from None
        source, own = self.job.source, self._formats.get((need.column, need.kind))
        blanks, as_source = [*need.blanks, *source.missing_value], (own or source.decimal, own or source.date_order)
        # The unit may be left off. Beside plain numbers, 20% could be 20 or 0.2.
        for marks, sign in product([as_source, ()], [unit or ("" if "%" in str(value) else None), ""]):
            style = replace(Style(*marks), unit=sign)
            read = read_values(cell, need.kind, blanks, style)
            if not read.null_count or present(cell, need.kind, blanks, style).null_count:
                break
        else:
            raise JobError(unreadable)
        for check in [] if read.null_count else need.checks:
            if not check.passes(read)[0].as_py():
                raise JobError(f"{need.column}: {quoted(value)} is among the values that are {check.problem}.")
        return read

    @cached_property
    def _explaining(self) -> tuple[list[Attribute], str]:
        attributes = attributes_of(self.job, self._states)
        for attribute in attributes:
            attribute.encoder.register(self.db)
        values = contribution_values(self.job, attributes)
        return attributes, sql.render(
            "neighbours/contributions", listed="(select $1 as source_id, $2 as target_id)", live=True, **values
        )

    def explain(self, source_id: str, target_id: str) -> Explanation:
        """Any pair, listed or not."""
        attributes, query = self._explaining
        with self.db.cursor() as db:
            db.execute("use result")
            facts = db.rows(sql.render("neighbours/rules", job=self.job, source_id=source_id, target_id=target_id))
            [(source_known, target_known, is_self, is_excluded)] = facts
            for side, wanted, known in [("source", source_id, source_known), ("target", target_id, target_known)]:
                if not known:
                    raise JobError(f"The {side} has no row with the id {quoted(wanted)}. Ids are text: 007 is not 7.")
            rows = db.table(query, [source_id, target_id])
        distance = rows["total"][0].as_py()
        dropped = [a for a, drops in zip(attributes, rows["dropped"].to_pylist(), strict=True) if drops]
        rules = [f"within: {a.name}" if a.is_rule else f"{a.name}: required" for a in dropped]
        too_far = distance is not None and self.job.max_distance is not None and distance > self.job.max_distance
        others = {
            "exclude_self": is_self,
            "exclude": is_excluded,
            "max_distance": too_far,
            "nothing counts": distance is None,
        }
        shown = rows.drop_columns(["dropped", "total"]).slice(0, len(self.job.attributes))
        return Explanation(shown, distance, rules + [rule for rule, drops in others.items() if drops])
