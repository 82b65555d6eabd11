"""What a job asks of a table's columns.

`inputs` turns that into Pandera schemas, `outputs` has the schemas of the ranked tables, and `validation` runs both.
They are separate modules because Pandera is slow to import, and commands that only read a result do not need it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

# id and text: string. number: float64. date: timestamp[us]. boolean: bool. vector: list<float>.
# list: a list column as stored, and any other as text. any: as stored. point: [latitude, longitude].
# endpoint: an interval's end, as float64, timestamp[us] or time64[us], whichever the column holds.
Kind = Literal["id", "text", "number", "date", "boolean", "vector", "point", "endpoint", "list", "any"]


@dataclass(frozen=True)
class Check:
    """A test of a column's values, with the words for those that fail."""

    passes: Callable[[pa.Array], pa.Array]
    """Takes the values as read, and gives a boolean for each. Its answer for a blank is ignored."""
    problem: str
    """Completes "3 values that are ...", such as "not levels"."""
    remedy: str


@dataclass(frozen=True)
class ColumnSpec:
    """One column that a job reads."""

    column: str
    kind: Kind
    key: str
    """Where the job asks for it, such as `attributes.spice`."""
    blanks: Sequence[str] = ()
    """Values that mean blank here."""
    filled: bool = False
    unique: bool = False
    checks: Sequence[Check] = ()
    hemispheres: str = ""
    """For degrees, the letters that may stand for plus and minus: NS or EW."""
