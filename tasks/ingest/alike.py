"""Makes a typed column of one table comparable, as categories, with its text in another."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError
from nearkin.schemas.tables import ColumnSpec, Kind
from nearkin.tasks.ingest.cells import blanked, is_date, is_number, spelled
from nearkin.tasks.ingest.parsing.formats import surveyed
from nearkin.tasks.ingest.table import Table

Column = tuple[Table, ColumnSpec]


def spell_alike(first: Column, second: Column) -> None:
    """Where a file itself types one column, respells the other's text as that type is spelled: 2.50 as 2.5.

    A typed value has no spelling of its own, so the text is all that can give way. Between two texts nothing changes.
    """
    if all(need.kind == "text" and need.column in table.names for table, need in (first, second)):
        for (typed, need), other in ((first, second), (second, first)):
            of = typed.file_types.get(typed.stored(need.column), pa.string())
            if kind_of(of):
                _respell(*other, of)


def kind_of(of: pa.DataType) -> Kind | None:
    """The kind of a type whose values have no spelling of their own."""
    return "number" if is_number(of) else "date" if is_date(of) else "boolean" if of == pa.bool_() else None


def as_typed(texts: pa.Array, values: pa.Array, of: pa.DataType) -> pa.Array:
    """The texts as their values are spelled in this type. 007 is a code, and a float has no room for a long one."""
    spellings = spelled(values.cast(pa.timestamp("us", of.tz)) if getattr(of, "tz", None) else values)
    return pc.coalesce(blanked(spellings, pc.match_substring_regex(texts, r"^[+-]?0\d+$|^\d{16}")), texts)


def _respell(table: Table, need: ColumnSpec, of: pa.DataType) -> None:
    column = table.stored(need.column)
    if table.file_types.get(column) != pa.string():
        return
    texts = table.read([replace(need, blanks=())])[0].unique().drop_null()
    survey = surveyed(texts, kind_of(of), table.spec, table.point, need.blanks)
    if survey.ambiguity:
        raise JobError(survey.fault(table.label, column))
    spellings = as_typed(texts, survey.read(texts)[1], of)
    # 5 kg is not 5.
    if not survey.unit and not spellings.equals(texts):
        table.respell(column, texts, spellings)
        if style := table.styles.get((column, "number")):
            table.styles[column, "number"] = replace(style, decimal=".")
