"""Finds the rows in which a spreadsheet sums up the others. They are no things to compare."""

import re

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.tasks.ingest.cells import is_number
from nearkin.tasks.ingest.findings import Finding
from nearkin.tasks.ingest.names import ROW
from nearkin.tasks.ingest.parsing.values import read_values
from nearkin.tasks.ingest.table import Table

SUM = re.compile(r"(grand |sub ?)?totals?:?|sum|summe|gesamt|totaal|totale|合計|合计", re.IGNORECASE)
MEAN = re.compile(r"(average|avg|mean)( rating)?:?|all|grand total|durchschnitt|moyenne|平均", re.IGNORECASE)
_LAST_ROWS = 5


def find_total_rows(table: Table, blanks: list[str]) -> None:
    """Those of the last rows that are called Total or Average, and do hold that."""
    name = sql.name(table.name)
    last = table.db.table(f"from {name} where {ROW} > {max(table.rows - _LAST_ROWS, 2)}")
    texts = [field.name for field in last.schema if field.type == pa.string()]
    numbers = [field.name for field in last.schema if is_number(field.type) and field.name != ROW]
    found: dict[int, str] = {}
    for row in last.select([ROW, *texts, *numbers[:50]]).to_pylist():
        calls = [(row[column], False) for column in texts if SUM.fullmatch(row[column] or "")]
        # Average is a common value too, so it must stand where the rows are named.
        calls += [(word, True) for word in [row.get(last.column_names[0])] if MEAN.fullmatch(str(word))]
        for word, mean in calls if any(row[column] is not None for column in numbers[:50]) else ():
            query = sql.render(
                "ingest/is_total",
                table=table.name,
                columns=numbers[:50],
                row=ROW,
                candidate=row[ROW],
                first=min([*found, row[ROW]]),
                mean=mean,
                placeholders=read_values(pa.array(blanks, pa.string()), "number").drop_null().to_pylist(),
            )
            if table.db.rows(query) == [(True,)] and not (mean and _recurs(table, word)):
                found[row[ROW]] = word
    if found:
        remedy = "Remove it, or leave it out with `where`."
        rows, words = np.array(list(found)), pa.array(list(found.values()))
        table.findings.append(Finding(None, "totals of the others", remedy, rows, words))


def _recurs(table: Table, word: str) -> bool:
    first = sql.name(next(iter(table.columns)))
    return len(table.db.rows(f"from {sql.name(table.name)} where {first} = {sql.literal(word)} limit 2")) > 1
