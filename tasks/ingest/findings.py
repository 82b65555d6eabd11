"""Rows that share a fault, and the words for values that can't be read."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.tables import ColumnSpec, Kind
from nearkin.tasks.ingest.parsing.dates import SPAN

_REMEDIES: dict[Kind, tuple[str, str]] = {
    "number": ("not numbers", "Correct the rows, or list the values that mean blank under `missing_value`."),
    "date": ("not dates", "Write dates as 2026-03-31, not as day counts, or list blanks under `missing_value`."),
    "boolean": ("not true or false", "Write true/false, yes/no or 1/0, or make the attribute `categorical`."),
    "vector": ("not lists of numbers", "Write each as [0.1, 0.2], with no gaps and nothing infinite."),
    "point": ("not points", "Write each as `52.01, 13.01`, with the latitude first, or as `POINT (13.01 52.01)`."),
    "endpoint": (
        "not like the others",
        "Write numbers, dates or times of day throughout, and leave an open end blank.",
    ),
    "id": ("lists or records", "Name a column of plain values."),
    "text": ("lists or records", "Name a column of plain values, or compare lists as `tags`."),
    "list": ("records or lists of lists", "Name a column of text, or of lists of plain values."),
}
# Values that look readable, with the pattern that says why they are not.
_CAUSES: list[tuple[tuple[Kind, ...], str, str, str]] = [
    (
        ("vector",),
        r"\.\.\.|…|^[\[{(][^\]})]*$",
        "cut short",
        "The list was shortened when it was printed or saved. Save the whole of it, as JSON or in a Parquet file.",
    ),
    (
        ("date", "endpoint"),
        r"\d:\d\d( ?[AaPp][Mm])? [A-Z]{3,5}( \d{4})?$",
        "in an ambiguous time zone",
        "Several zones share such a name. Write the offset in its place, such as +05:30.",
    ),
    (
        ("date", "endpoint"),
        SPAN,
        "spans of time",
        "Give the start and the end a column each.",
    ),
    (
        ("date",),
        r"(?i)infinity|out of range",
        "infinite",
        "Make them blank, leave the rows out with `where`, or compare an `interval`, in which they are open ends.",
    ),
]


@dataclass
class Finding:
    """Rows that share a fault."""

    column: str | None
    """None where the fault is the whole row's."""
    problem: str
    remedy: str
    rows: np.ndarray
    values: pa.Array
    """For each row, the faulty value as text."""

    @classmethod
    def unread(cls, need: ColumnSpec, rows: np.ndarray, values: pa.Array) -> "Finding":
        """The rows whose values can't be read as the need's kind."""
        for kinds, pattern, problem, remedy in _CAUSES:
            if need.kind in kinds and pc.match_substring_regex(values, pattern).true_count == len(values) > 0:
                return cls(need.column, problem, remedy, rows, values)
        return cls(need.column, *_REMEDIES[need.kind], rows, values)

    def among(self, keep: np.ndarray) -> "Finding":
        return Finding(self.column, self.problem, self.remedy, self.rows[keep], self.values.filter(keep))
