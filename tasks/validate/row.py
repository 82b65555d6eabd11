"""Validates one row that a caller gives, by the schemas of the table that it could have come from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.ingest.parsing.values import Style
from nearkin.tasks.validate.checks import ReadColumn, check_columns

_WANTED = {"endpoint": "time of day, a date such as 2026-03-31, or a number"}


def read_cells(cells: Sequence[tuple[ColumnSpec, object, Sequence[Style]]]) -> list[pa.Array]:
    """See `read_validated_row`."""
    # The row's number tells the cells apart, as two of them may share a column.
    columns = [_read(np.array([place]), *cell) for place, cell in enumerate(cells)]
    faults = {}
    for finding in check_columns(columns):
        for place in finding.rows:
            need, value, styles = cells[place]
            if any(check.problem == finding.problem for check in need.checks):
                faults[place] = f"{need.column}: {quoted(value)} is among the values that are {finding.problem}."
            else:
                kind = _WANTED.get(need.kind, need.kind) + (f" in {styles[0].unit}" if styles[0].unit else "")
                faults[place] = f"{need.column}: {quoted(value)} is not a {kind}. Correct it, or leave it out."
    if faults:
        raise JobError(*dict.fromkeys(fault for _, fault in sorted(faults.items())))
    return [column.values for column in columns]


def _read(place: np.ndarray, need: ColumnSpec, value: object, styles: Sequence[Style]) -> ReadColumn:
    """The value in the first of the styles that reads it."""
    try:
        is_text = value is None or isinstance(value, str)
        cell = pa.array([value], pa.string()) if is_text else pa.array([value], from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return replace(ReadColumn.of(need, place, pa.nulls(1), None), stored=pa.array([str(value)]))
    for style in styles:
        column = ReadColumn.of(need, place, cell, style)
        if column.values.null_count == column.stored.null_count:
            break
    return column
