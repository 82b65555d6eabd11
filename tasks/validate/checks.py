"""Finds the faulty rows, a batch at a time, with a Pandera schema made from the needs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.tables import Check, ColumnSpec
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.ingest import ROW, Table
from nearkin.tasks.ingest.cells import plain, spelled
from nearkin.tasks.ingest.parsing.values import converted, present
from nearkin.tasks.ingest.table import Finding

BLANK, REPEATED = "blank", "repeated"
_BATCH_CELLS = 2**21
# From a column as read and as stored, to whether each row fails.
Rule = Callable[..., pa.Array]


def check_rows(table: Table, needs: Sequence[ColumnSpec]) -> Iterator[Finding]:
    needs = [need for need in needs if need.column != ROW]
    types = table.held.schema if table.held is not None else table.db.schema(f"from {sql.name(table.name)}")
    doubtful = [need for need in needs if not _proven(table, need, types.field(table.stored(need.column)).type)]
    # A cell that could not be read is stored as null, and is not to be reported as blank too.
    known = [finding for finding in table.findings if len(finding.rows)]
    width = sum(500 if need.kind == "vector" else 1 for need in doubtful) + 1
    for rows, *columns in table.stored_batches(
        [ColumnSpec(ROW, "any", ""), *doubtful], max(_BATCH_CELLS // width, 2048)
    ):
        for finding in _check_batch(table, doubtful, rows, columns):
            for other in known if finding.problem == BLANK else ():
                if other.column in (None, finding.column):
                    finding = finding.among(~np.isin(finding.rows, other.rows))
            yield finding
    for need in needs:
        if need.unique:
            yield from _repeats(table, need)


def _proven(table: Table, need: ColumnSpec, stored: pa.DataType) -> bool:
    """Whether the column's type, or its conversion from text, has shown that it meets the need."""
    if need.filled or need.checks:
        return False
    if table.style(need) and stored != pa.string():
        return True
    if need.kind in ("id", "text"):
        return not pa.types.is_nested(stored)
    test = {"number": pa.types.is_integer, "date": pa.types.is_timestamp, "boolean": pa.types.is_boolean}
    return need.kind == "any" or (need.kind in test and test[need.kind](stored))


def _failing(check: Check, values: pa.Array, stored: pa.Array) -> pa.Array:
    passes = check.passes(values)
    return pc.and_not(values.is_valid(), passes if isinstance(passes, pa.Array) else pa.array(passes))


def _rules(need: ColumnSpec) -> Iterator[tuple[Rule, Callable[..., Finding]]]:
    yield lambda values, stored: pc.and_(values.is_null(), stored.is_valid()), partial(Finding.unread, need)
    if need.filled:
        remedy = "Fill them in, or remove the rows."
        yield lambda _, stored: stored.is_null(), partial(Finding, need.column, BLANK, remedy)
    for check in need.checks:
        yield partial(_failing, check), partial(Finding, need.column, check.problem, check.remedy)


def _check_batch(table: Table, needs: list[ColumnSpec], rows: pa.Array, columns: list[pa.Array]) -> Iterator[Finding]:
    read, rules = {}, {}
    for place, (need, column) in enumerate(zip(needs, columns, strict=True)):
        stored = present(column, need.kind, need.blanks, table.style(need))
        values = converted(stored, need.kind, table.style(need))
        if (need.checks or values.null_count > (0 if need.filled else stored.null_count)) and len(values):
            read[str(place)] = values
            rules[str(place)] = [(partial(rule, stored=stored), finding, stored) for rule, finding in _rules(need)]
    for key, number in _failed(read, {key: [rule for rule, *_ in own] for key, own in rules.items()}) if read else ():
        rule, finding, stored = rules[key][number]
        failing = rule(read[key]).fill_null(False)
        yield finding(np.array(rows.filter(failing)), _shown(stored.filter(failing)))


def _failed(columns: dict[str, pa.Array], rules: dict[str, list[partial[pa.Array]]]) -> list[tuple[str, int]]:
    """The column and the number of each rule that some row fails."""
    import pandera.pyarrow as pandera

    def check(rule: partial[pa.Array]) -> pandera.Check:
        # One answer for the batch: Pandera's own list of failing cases is slow, and lacks the rows' numbers.
        return pandera.Check(lambda data: not rule(plain(data.table[data.key])).true_count)

    schema = {key: pandera.Column(checks=list(map(check, own)), nullable=True) for key, own in rules.items()}
    try:
        pandera.DataFrameSchema(schema).validate(pa.table(columns), lazy=True)
    except pandera.errors.SchemaErrors as errors:
        return [(error.schema.name, error.check_index) for error in errors.schema_errors]
    return []


def _shown(values: pa.Array) -> pa.Array:
    if pa.types.is_nested(values.type):
        return pa.array([None if value is None else str(value)[:80] for value in values.to_pylist()], pa.string())
    return spelled(values)


def _repeats(table: Table, need: ColumnSpec) -> Iterator[Finding]:
    """Every row of a repeated value is faulty: nothing says which of them is right."""
    column = table.stored(need.column)
    # Distinct hashes prove distinct values, several times sooner than grouping them does.
    hashes = table.db.table(f"select hash({sql.name(column)}) from {sql.name(table.name)}")[0]
    if np.diff(np.sort(to_numpy(hashes))).all():
        return
    found = table.db.table(sql.render("ingest/repeats", table=table.name, column=column, row=ROW))
    remedy = "Give each row its own value, or remove the extra rows."
    yield Finding(need.column, REPEATED, remedy, np.array(found[ROW]), _shown(found["value"].combine_chunks()))
