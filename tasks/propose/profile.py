"""What the guesses know of a table's columns: counts over all the rows, and a sample of the values."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import ColumnSpec, Kind
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.ingest import Table, read_values
from nearkin.tasks.ingest.cells import is_date, is_number
from nearkin.tasks.propose.written import Written, written_values

SAMPLE, FEW = 2000, 64
_CELLS_AT_ONCE = 10_000_000
_OTHER_SPACE = "[\u00a0\u2009\u202f\u3000]"


@dataclass(eq=False)
class Column:
    name: str
    table: Table
    rows: int
    filled: int
    sample: pa.Array
    """The values of rows spread evenly over the table, the same rows in every column."""
    distinct: int = 0
    few: list[Any] = field(default_factory=list)
    """All the distinct values, where they are few."""
    low: float = 0
    high: float = 0
    written: Written | None = None
    is_endless: bool = False
    """Whether it has dates that are infinite or beyond the year 9999. They count as blank."""

    @property
    def type(self) -> pa.DataType:
        return self.sample.type

    @property
    def is_text(self) -> bool:
        return bool(self.type == pa.string())

    @property
    def kind(self) -> Kind | None:
        """`number` or `date`, whether the table has it typed so or as text."""
        typed: Kind | None = "number" if is_number(self.type) else "date" if is_date(self.type) else None
        return self.written.kind if self.written else typed

    @cached_property
    def values(self) -> list[Any]:
        """Those of the sample that are not blank."""
        return list(self.sample.drop_null().to_pylist())

    @property
    def texts(self) -> list[str]:
        return self.values if self.is_text else []

    @cached_property
    def folded(self) -> set[str]:
        """The distinct texts of the sample, in lower case."""
        return {text.lower() for text in self.texts}

    @cached_property
    def is_whole(self) -> bool:
        return is_number(self.type) and all(value % 1 == 0 for value in self.values)

    @property
    def has_digits_only(self) -> bool:
        """Whether its values are whole numbers, typed or as text."""
        return self.is_whole or self.share(r"^\d+$") > 0.9

    @property
    def is_key(self) -> bool:
        return self.distinct == self.rows and (self.is_text or self.is_whole)

    @cached_property
    def variety(self) -> float:
        """The share of the sample's values that differ."""
        return len(set(self.values)) / max(len(self.values), 1) if self.distinct else 0

    @cached_property
    def length(self) -> float:
        """The mean number of words in a text. Of a script with no spaces, two characters count as one."""
        counts = (
            len(text.split()) + len(re.findall("[\u0e00-\u0eff\u1780-\u17ff\u3040-\u9fff]", text)) / 2
            for text in self.texts
        )
        return sum(counts) / max(len(self.texts), 1)

    @cached_property
    def words(self) -> list[str]:
        """The words of its name: `userId` has `user` and `id`."""
        return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", short_name(self.name)).lower())

    def named(self, pattern: str) -> bool:
        """Whether its name, as words with one space between them, is of the pattern."""
        return bool(re.fullmatch(pattern, " ".join(self.words)))

    def share(self, pattern: str) -> float:
        """The share of its texts in which the pattern is found."""
        return sum(bool(re.search(pattern, text)) for text in self.texts) / max(len(self.texts), 1)

    def read(self, kind: Kind) -> pa.Array:
        """All its values: null where one is blank or is not of that kind."""
        return self.table.read([ColumnSpec(self.name, kind, self.table.name)])[0]


def short_name(name: str) -> str:
    """Linked data names its columns by URLs, of which the end is enough."""
    return re.sub(r"^\w+://.*[/#](?=.)", "", name)


def profile(table: Table, spec: Input, threads: int) -> list[Column]:
    needs = [ColumnSpec(column, "any", table.name) for column in table.columns]
    step = max(_CELLS_AT_ONCE // table.rows, 1)
    columns: list[Column] = []
    for group in (needs[start : start + step] for start in range(0, len(needs), step)):
        pairs = list(zip(group, table.read(group), strict=True))
        columns += in_parallel(lambda pair: _column(pair[0].column, pair[1], table, spec), pairs, threads)
    return columns


def _column(name: str, values: pa.Array, table: Table, spec: Input) -> Column:
    is_endless = is_date(values.type) and read_values(values, "date").null_count > values.null_count
    if is_endless:  # Python has no such dates.
        values = read_values(values, "date")
    is_span = pa.types.is_duration(values.type) or pa.types.is_interval(values.type)
    if is_span or (is_number(values.type) and not pa.types.is_integer(values.type)):
        values = values if pa.types.is_float64(values.type) else read_values(values, "number")
    elif isinstance(values.type, pa.BaseExtensionType):
        values = values.storage if pa.types.is_nested(values.type.storage_type) else read_values(values, "text")
    rows = np.linspace(0, len(values) - 1, min(len(values), SAMPLE)).astype(np.int64)
    sample = values.take(rows)
    if sample.null_count > len(sample) * 0.99:  # the few values of a sparse column may all lie between those rows
        sample = values.drop_null()[:SAMPLE]
    column = Column(name, table, len(values), len(values) - values.null_count, sample, is_endless=is_endless)
    if pa.types.is_nested(values.type) or not column.filled:
        return column
    counted = values.drop_null().value_counts()
    distinct = counted.field("values")
    # The attributes take these for plain spaces.
    if column.is_text and pc.match_substring_regex(sample, _OTHER_SPACE).true_count:
        column = replace(column, sample=pc.replace_substring_regex(sample, _OTHER_SPACE, " "))
        distinct = pc.replace_substring_regex(distinct, _OTHER_SPACE, " ").unique()
    column.distinct = len(distinct)
    if (is_number(values.type) or column.is_text) and len(distinct) <= FEW:
        column.few = distinct.to_pylist()
    if is_number(values.type):
        column.low, column.high = pc.min_max(distinct).as_py().values()
    elif column.is_text:
        column.written = written_values(sample.drop_null(), counted, spec, table.point)
    return column
