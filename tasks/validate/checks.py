"""Has Pandera validate a batch of columns, and finds the rows behind each rule that it calls broken."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.tables.inputs import UNREADABLE, VALUE, WRITTEN, broken_input_rules, failing, unreadable
from nearkin.schemas.tables.validation import BLANK, REPEATED, WRONG_TYPE
from nearkin.tasks.common.arrays import to_numpy, whole
from nearkin.tasks.ingest.cells import spelled
from nearkin.tasks.ingest.findings import Finding
from nearkin.tasks.ingest.parsing.values import Style, converted, present

_REMEDIES = {
    BLANK: "Fill them in, or remove the rows.",
    REPEATED: "Give each row its own value, or remove the extra rows.",
}


@dataclass(frozen=True)
class ReadColumn:
    """Some rows of one column, as stored and as read."""

    spec: ColumnSpec
    rows: np.ndarray
    stored: pa.Array
    """Null where a cell is blank."""
    values: pa.Array
    lost: Sequence[Finding] = ()
    """The cells that ingest stored as null because it could not read them, with their text."""

    @classmethod
    def of(
        cls, spec: ColumnSpec, rows: np.ndarray, cells: pa.Array, style: Style | None, lost: Sequence[Finding] = ()
    ) -> "ReadColumn":
        stored = present(cells, spec.kind, spec.blanks, style)
        return cls(spec, rows, stored, converted(stored, spec.kind, style), lost)

    def among(self, keep: np.ndarray) -> "ReadColumn":
        return ReadColumn(self.spec, self.rows[keep], self.stored.filter(keep), self.values.filter(keep), self.lost)

    def written(self) -> pa.Array:
        written = self.stored.is_valid()
        for finding in self.lost:
            written = pc.or_(written, pa.array(np.isin(self.rows, finding.rows)))
        return written


def check_columns(columns: Sequence[ReadColumn]) -> Iterator[Finding]:
    """Columns with the same rules are validated end to end as one, since a wide table has thousands of them."""
    alike = defaultdict(list)
    for place, column in enumerate(columns):
        spec = column.spec
        rules = (spec.kind, column.values.type, spec.filled, spec.unique and place + 1, *map(id, spec.checks))
        alike[rules].append(column)
    for group in alike.values():
        rules_broken = broken_input_rules(group[0].spec, _stacked(group))
        for column in group:
            for _, rule in rules_broken:
                yield from _findings(column, rule)


def _stacked(columns: Sequence[ReadColumn]) -> pa.Table:
    values, written = [column.values for column in columns], [column.written() for column in columns]
    return pa.table({VALUE: pa.chunked_array(values), WRITTEN: pa.chunked_array(written)})


def _findings(column: ReadColumn, rule: str) -> Iterator[Finding]:
    """The column's rows that break the rule."""
    spec, table = column.spec, _stacked([column])

    def cells(marked: pa.Array) -> tuple[np.ndarray, pa.Array]:
        return column.rows[to_numpy(marked)], _as_text(column.stored.filter(marked))

    if rule == WRONG_TYPE:
        raise TypeError(f"{spec.key}: a column of the kind {spec.kind} was read as {column.values.type}.")
    if rule == UNREADABLE:
        yield from (finding.among(np.isin(finding.rows, column.rows)) for finding in column.lost)
        yield Finding.unread(spec, *cells(pc.and_(unreadable(table), column.stored.is_valid())))
    elif rule == BLANK:
        yield Finding(spec.column, rule, _REMEDIES[rule], *cells(pc.invert(whole(table[WRITTEN]))))
    elif rule == REPEATED:
        yield Finding(spec.column, rule, _REMEDIES[rule], *cells(_repeated(column.values)))
    for check in spec.checks:
        if check.problem == rule:
            yield Finding(spec.column, rule, check.remedy, *cells(failing(check, table)))


def _repeated(values: pa.Array) -> pa.Array:
    """Marks every row of a repeated value, as nothing says which of them is right."""
    distinct, counts = values.drop_null().value_counts().flatten()
    return pc.is_in(values, distinct.filter(pc.greater(counts, 1)))


def _as_text(values: pa.Array) -> pa.Array:
    if pa.types.is_nested(values.type):
        return pa.array([None if value is None else str(value)[:80] for value in values.to_pylist()], pa.string())
    return spelled(values)
