"""Puts findings into words: where, what, and how to mend it."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import Fault
from nearkin.schemas.tables.validation import BLANK
from nearkin.schemas.wording import quoted
from nearkin.tasks.ingest import Table
from nearkin.tasks.ingest.cells import plain
from nearkin.tasks.ingest.findings import Finding

MAX_FAULTS = 30
_VALUES, _ROWS = 5, 4


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each fault, from those of several batches, with no row twice."""
    alike = defaultdict(list)
    for finding in findings:
        if len(finding.rows):
            alike[finding.column, finding.problem, finding.remedy].append(finding)
    whole = []
    for words, parts in alike.items():
        rows, first = np.unique(np.concatenate([part.rows for part in parts]), return_index=True)
        whole.append(Finding(*words, rows, pa.concat_arrays([plain(part.values) for part in parts]).take(first)))
    return whole


def describe(table: Table, finding: Finding) -> Fault:
    count = len(finding.rows)
    where = table.label + (f": column {quoted(finding.column)}" if finding.column else "")
    if finding.problem == BLANK:
        blank = f"{where} is blank in {_rows(table, finding.rows)}."
        return Fault(f"{blank}\n{finding.remedy}", blank)
    coded = finding.values.dictionary_encode(null_encoding="encode")
    codes = np.array(coded.indices)
    examples = [
        f"{quoted(value)} ({_rows(table, finding.rows[codes == code])})"
        for code, value in enumerate(coded.dictionary[:_VALUES].to_pylist())
    ]
    if len(coded.dictionary) > _VALUES:
        examples.append(f"and {len(coded.dictionary) - _VALUES:,} more")
    noun = "value" if finding.column else "row"
    what = f"{count:,} {noun}s that are {finding.problem}" if count > 1 else f"1 {noun} that is {singular(finding)}"
    outline = f"{where} has {what} ({_rows(table, finding.rows)})."
    return Fault(f"{where} has {what}: {', '.join(examples)}.\n{finding.remedy}", outline)


def singular(finding: Finding) -> str:
    """The problem as it is said of one value: "not levels" becomes "not a level"."""
    words = finding.problem.split()
    place = words[0] == "not"
    if words[place].endswith("s") and words[place].isalpha():
        words[place] = ("an " if words[place][0] in "aeiou" else "a ") + words[place][:-1]
    return " ".join(words).replace(" or records", " or a record")


def _rows(table: Table, rows: np.ndarray) -> str:
    return table.place(*rows[:_ROWS]) + (f" and {len(rows) - _ROWS:,} more" if len(rows) > _ROWS else "")


def capped(faults: list[str], untold: int, label: str) -> list[str]:
    """The first faults, and a count of the rest, which includes the `untold` ones that were never put into words."""
    faults = list(dict.fromkeys(faults))
    more = len(faults[MAX_FAULTS:]) + untold
    rest = f"{label} has {more:,} more faults."
    return faults[:MAX_FAULTS] + ([Fault(rest, rest)] if more else [])
