"""What the guesses know of a table's columns."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.common import CommonJob
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import ColumnSpec, Kind
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest import Table, ingest, read_values
from nearkin.tasks.ingest.cells import is_list, is_number
from nearkin.tasks.ingest.parsing.formats import CODE, Survey, decide
from nearkin.tasks.ingest.parsing.numbers import MEASURE
from nearkin.tasks.validate import validate

_SAMPLE, _FEW = 2000, 64
_CELLS_AT_ONCE = 10_000_000


@dataclass
class Written:
    """Text that is mostly numbers or dates."""

    kind: Kind
    odd: list[str]
    """Some of the values that are not."""
    doubt: str | None
    """A value that reads two ways, where nothing settles which."""


@dataclass
class Column:
    name: str
    type: pa.DataType
    rows: int
    filled: int
    sample: list[Any]
    """The values of rows spread evenly over the table, the same rows in every column."""
    distinct: int = 0
    few: list[Any] = field(default_factory=list)
    """All the distinct values, where they are few."""
    low: float = 0
    high: float = 0
    written: Written | None = None
    is_vector: bool = False

    @property
    def is_text(self) -> bool:
        return bool(self.type == pa.string())

    @property
    def is_key(self) -> bool:
        whole = is_number(self.type) and all(value is not None and value % 1 == 0 for value in self.sample)
        return self.distinct == self.rows and (self.is_text or whole)

    @property
    def texts(self) -> list[str]:
        return [value for value in self.sample if isinstance(value, str)]

    @property
    def words(self) -> list[str]:
        """The words of its name: `userId` has `user` and `id`."""
        return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).lower())

    def named(self, pattern: str) -> bool:
        """Whether its name, as words with one space between them, is of the pattern."""
        return bool(re.fullmatch(pattern, " ".join(self.words)))


def profile(db: Connection, name: str, spec: Input) -> tuple[Table, list[Column]]:
    table = ingest(db, name, spec, [])
    validate(table, [], CommonJob.model_validate({}))
    needs = [ColumnSpec(column, "any", name) for column in table.columns]
    rows = np.linspace(0, table.rows - 1, min(table.rows, _SAMPLE)).astype(np.int64)
    step = max(_CELLS_AT_ONCE // table.rows, 1)
    groups = (needs[start : start + step] for start in range(0, len(needs), step))
    pairs = (pair for group in groups for pair in zip(group, table.read(group), strict=True))
    return table, [_column(need.column, values, rows, spec, table.point) for need, values in pairs]


def _column(name: str, values: pa.Array, rows: np.ndarray, spec: Input, point: bool) -> Column:
    if is_number(values.type):
        values = values if pa.types.is_integer(values.type) else values.cast(pa.float64())
    elif isinstance(values.type, pa.BaseExtensionType) and not pa.types.is_nested(values.type.storage_type):
        values = read_values(values, "text")
    column = Column(name, values.type, len(values), len(values) - values.null_count, [])
    if pa.types.is_nested(getattr(values.type, "storage_type", values.type)):
        column.is_vector = is_list(values.type) and pa.types.is_floating(values.type.value_type) and _even(values)
        return column
    distinct = values.unique().drop_null()
    column.distinct = len(distinct)
    if is_number(values.type) or column.is_text:
        column.sample, column.few = values.take(rows).to_pylist(), distinct.to_pylist() if len(distinct) <= _FEW else []
    if is_number(values.type) and column.filled:
        column.low, column.high = pc.min_max(distinct).as_py().values()
    elif column.is_text and column.texts:
        column.is_vector = all(text.startswith("[") for text in column.texts) and _even(values)
        column.written = _written(pa.array(column.texts), distinct, spec, point)
    return column


def _even(values: pa.Array) -> bool:
    """Whether every value is a list of numbers, and all have one length."""
    vectors = read_values(values, "vector")
    lengths = pc.min_max(pc.list_value_length(vectors)).as_py()
    return bool(vectors.null_count == values.null_count and lengths["min"] == lengths["max"] not in (None, 1))


def _written(sample: pa.Array, distinct: pa.Array, spec: Input, point: bool) -> Written | None:
    if pc.mean(pc.match_substring_regex(sample, r"\d")).as_py() < 0.5:
        return None
    kinds: list[Kind] = ["date"] if pc.match_substring_regex(distinct, CODE).true_count else ["number", "date"]
    for kind in kinds:
        survey = Survey(kind, (), {"decimal": spec.decimal, "date_order": spec.date_order})
        for texts in (sample[:200], distinct):
            survey.learn(texts)
            ambiguous = decide([survey], point)
            present, values = survey.read(texts)
            odd = present.filter(pc.and_(present.is_valid(), values.is_null()))
            if len(odd) > len(texts) * 0.5 or (len(odd.unique()) > 3 and len(odd) > len(texts) * 0.1):
                break
        else:
            # 512 GB beside 1 TB are no faulty numbers, but categories.
            if re.fullmatch(MEASURE, survey.unit) and pc.match_substring_regex(odd, r"\d").true_count:
                return None
            return Written(kind, odd[:_FEW].to_pylist(), survey.doubt if ambiguous else None)
    return None
