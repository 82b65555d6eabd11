"""The Pandera schema of an input's column, built from what the job asks of it.

The table that it validates has the column's values as read under VALUE and, under WRITTEN, whether each cell held
anything. A cell that is written but has no value could not be read as the column's type.
"""

import weakref
from functools import cache

import pandera.pyarrow as pandera
import pyarrow as pa
import pyarrow.compute as pc
from pandera.config import ValidationDepth

from nearkin.schemas.tables import Check, ColumnSpec, Kind
from nearkin.schemas.tables.validation import BrokenRule, broken_rules

VALUE, WRITTEN = "value", "written"
UNREADABLE = "unreadable"
# The other kinds allow several types, such as vectors of 32 or 64 bits.
_TYPES: dict[Kind, pa.DataType] = {
    "id": pa.string(),
    "text": pa.string(),
    "number": pa.float64(),
    "date": pa.timestamp("us"),
    "boolean": pa.bool_(),
}


def input_schema(kind: Kind, filled: bool, unique: bool, *checks: Check) -> pandera.DataFrameSchema:
    column = pandera.Column(
        _TYPES.get(kind),
        nullable=not filled,
        unique=unique,
        checks=[pandera.Check(_is_readable, name=UNREADABLE), *map(_named, checks)],
    )
    return pandera.DataFrameSchema({VALUE: column})


def broken_input_rules(spec: ColumnSpec, table: pa.Table) -> list[BrokenRule]:
    """Building a schema and checking a type are much of a small table's cost, so each is done once where it can be."""
    schema = (input_schema if spec.checks else _plain_schema)(spec.kind, spec.filled, spec.unique, *spec.checks)
    return _broken_type(spec.kind, table.schema) or broken_rules(schema, table, ValidationDepth.DATA_ONLY)


_plain_schema = cache(input_schema)


@cache
def _broken_type(kind: Kind, columns: pa.Schema) -> list[BrokenRule]:
    no_rows = pa.Table.from_batches([], columns)
    return broken_rules(input_schema(kind, False, False), no_rows, ValidationDepth.SCHEMA_ONLY)


def unreadable(table: pa.Table) -> pa.Array:
    """Marks the cells that are not of the column's type."""
    return pc.and_(table[WRITTEN], table[VALUE].is_null()).combine_chunks()


def failing(check: Check, table: pa.Table) -> pa.Array:
    """Marks the values that fail the check."""
    column = table[VALUE]
    values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return pc.and_not(values.is_valid(), pa.array(check.passes(values), pa.bool_())).fill_null(False)


# Each check gives one answer for the whole column, as Pandera is slow to list the failing rows.
def _is_readable(data: pandera.PyArrowData) -> bool:
    return not unreadable(data.table).true_count


def _named(check: Check) -> pandera.Check:
    # Pandera caches its check functions for good, and a check may hold a large table of ids.
    held = weakref.proxy(check)
    return pandera.Check(lambda data: not failing(held, data.table).true_count, name=check.problem)
