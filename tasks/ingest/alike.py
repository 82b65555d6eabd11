"""Makes a typed column of one table comparable, as categories, with its text in another."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError
from nearkin.schemas.tables import ColumnSpec, Kind
from nearkin.tasks.ingest.cells import is_date, is_number, spelled
from nearkin.tasks.ingest.conversion import ambiguity
from nearkin.tasks.ingest.parsing.formats import Survey, decide
from nearkin.tasks.ingest.table import Table

Column = tuple[Table, ColumnSpec]


def spell_alike(first: Column, second: Column) -> None:
    """Where a file itself types one column, respells the other's text as that type is spelled: 2.50 as 2.5.

    A typed value has no spelling of its own, so the text is all that can give way. Between two texts nothing changes.
    """
    if all(need.kind == "text" and need.column in table.names for table, need in (first, second)):
        for (typed, need), other in ((first, second), (second, first)):
            of = typed.file_types.get(typed.stored(need.column), pa.string())
            if is_number(of) or is_date(of) or of == pa.bool_():
                _respell(*other, of)


def _respell(table: Table, need: ColumnSpec, of: pa.DataType) -> None:
    column, spec = table.stored(need.column), table.spec
    if table.file_types.get(column) != pa.string():
        return
    kind: Kind = "number" if is_number(of) else "date" if is_date(of) else "boolean"
    [texts] = table.read([replace(need, blanks=())])
    texts = texts.unique().drop_null()
    survey = Survey(kind, need.blanks, {"decimal": spec.decimal, "date_order": spec.date_order}, spec.years_from)
    survey.learn(texts)
    if decide([survey], table.point):
        raise JobError(ambiguity(table.label, column, survey))
    values = survey.read(texts)[1]
    # 5 kg is not 5, and a float has no room for the last digits of a long code.
    if survey.unit or (values.type == pa.float64() and pc.match_substring_regex(texts, r"^\d{16}").true_count):
        return
    spellings = spelled(values.cast(pa.timestamp("us", of.tz)) if getattr(of, "tz", None) else values)
    # A leading zero makes a code, and 007 is not 7.
    differ = pc.and_not(pc.not_equal(spellings, texts), pc.match_substring_regex(texts, r"^[+-]?0\d+$")).fill_null(
        False
    )
    if differ.true_count:
        table.respell(column, texts.filter(differ), spellings.filter(differ))
        if style := table.styles.get((column, "number")):
            table.styles[column, "number"] = replace(style, decimal=".")
