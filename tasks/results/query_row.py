"""Reads the values that `query` is given, and encodes them as a partition of one source row."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, islice, product
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import FreeText
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import listed, nearest, quoted
from nearkin.tasks.common.arrays import to_lists
from nearkin.tasks.ingest.alike import as_typed, kind_of
from nearkin.tasks.ingest.parsing.dates import YEARS_FROM
from nearkin.tasks.ingest.parsing.values import Style, read_values
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.neighbours.attribute import Attribute
from nearkin.tasks.neighbours.attributes.base import SIDES
from nearkin.tasks.results.features import StoredFeatures
from nearkin.tasks.results.once import once
from nearkin.tasks.validate import read_validated_row


def _has_digit(value: object) -> bool:
    return isinstance(value, str) and any(map(str.isdigit, value))


class QueryEncoder:
    def __init__(self, features: StoredFeatures) -> None:
        self.features, self.job, self.db = features, features.job, features.db

    def encode(self, values: Mapping[str, Any]) -> pa.Table:
        """`values` are by column or by attribute. Columns that are not given are blank."""
        attributes = self.features.attributes
        given, needs = self._by_column(values, attributes), [attribute.needs("source") for attribute in attributes]
        cells = iter(read_validated_row([self._cell(need, given.get(folded(need.column))) for need in chain(*needs)]))
        row = {"source_id": pa.array(["query"], pa.string())}
        row |= {a.s: a.encode(list(islice(cells, len(own)))) for a, own in zip(attributes, needs, strict=True)}
        # The row is no target, and no pair of it is excluded.
        row["own_row"] = pa.array([-1], pa.int32())
        row["excluded"] = to_lists(np.zeros(2, int), pa.array([], pa.int32()))
        return pa.table(row)

    @staticmethod
    def _by_column(values: Mapping[str, Any], attributes: list[Attribute]) -> dict[str, Any]:
        """An attribute's name stands for its one source column too, or for the first of those that make one text."""
        named = [a for a in attributes if len(a.columns("source")) == 1 or isinstance(a.spec, FreeText)]
        columns = {a.name: a.columns("source")[0] for a in named}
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

    @once
    def _formats(self) -> dict[tuple[str, str], str]:
        """The decimal mark, date order or unit of each source column that showed one."""
        try:
            return {(name, kind): choice for name, kind, choice in self.db.rows("from result.internal.formats")}
        except duckdb.CatalogException:
            return {}

    @once
    def _types(self) -> dict[str, pa.DataType]:
        """For each source column, its own type or that of the column that it meets, if either is no text."""
        types = {}
        for side in SIDES:
            stored = {field.name: field.type for field in self.db.schema(f"from result.main.{side}")}
            for attribute in self.features.attributes:
                if (of := stored.get(attribute.columns(side)[0])) and kind_of(of):
                    types[attribute.columns("source")[0]] = of
        return types

    def _cell(self, need: ColumnSpec, value: Any) -> tuple[ColumnSpec, Any, list[Style]]:
        """The value with the styles to try on it: that of the source's column, and then the one that nearkin prints."""
        source, own = self.job.source, self._formats.get((need.column, need.kind))
        marks = [Style(own or source.decimal, own or source.date_order), Style()]
        # The unit may be left off. Beside plain numbers, 20% could be 20 or 0.2.
        units = [self._formats.get((need.column, "unit")) or ("" if "%" in str(value) else None), ""]
        years_from = source.years_from or YEARS_FROM
        styles = [replace(style, unit=unit, years_from=years_from) for style, unit in product(marks, units)]
        if need.kind == "text" and _has_digit(value) and (of := self._types.get(need.column)):
            # As in a table, 2.50 is the category 2.5 where a file types the column.
            text = pa.array([value.strip()])
            readings = (read_values(text, kind_of(of) or "text", style=replace(style, unit="")) for style in styles)
            value = next((as_typed(text, read, of)[0].as_py() for read in readings if not read.null_count), value)
        return replace(need, blanks=[*need.blanks, *source.missing_value]), value, styles
