"""Checks that two columns of numbers that are compared with each other count in the same unit."""

import numpy as np

from nearkin.schemas.errors import JobError
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.ingest import Table

Column = tuple[Table, ColumnSpec]


def check_units(*columns: Column) -> None:
    """A column with no sign is taken to be in the other's unit, unless it looks like shares beside per cents."""
    if any(need.column not in table.names for table, need in columns):
        return  # `validate` reports that
    units = [table.unit(need) for table, need in columns]
    if all(units) and units[0] != units[1]:
        remedy = "Convert one of them or, if the unit is the same, write it alike."
    elif set(units) == {"%", ""} and _look_like_shares(columns[units.index("")], columns[units.index("%")]):
        remedy = "A value such as 0.12 could mean 12% or 0.12%. Write both with the sign, or both without."
    else:
        return
    first, second = (
        f"column {quoted(need.column)} of {table.label} {f'is in {unit}' if unit else 'has no unit'}"
        for (table, need), unit in zip(columns, units, strict=True)
    )
    raise JobError(f"{columns[0][1].key}: {first}, but {second}.\n{remedy}")


def _look_like_shares(bare: Column, signed: Column) -> bool:
    """True if the bare column could hold the signed one's per cents as a spreadsheet stores them: 12% as 0.12."""
    shares, per_cents = (np.abs(to_numpy(*table.read([need]))).max(initial=0) for table, need in (bare, signed))
    return bool(0 < shares <= 1 < per_cents)
