"""What `text` and `meaning` share: one or several columns of any type are read as one text."""

from collections.abc import Sequence
from functools import reduce
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.attributes import FreeText
from nearkin.tasks.common.arrays import from_lists, to_lists
from nearkin.tasks.ingest import read_values
from nearkin.tasks.neighbours.attributes.base import Encoder
from nearkin.tasks.neighbours.attributes.markup import without_markup

Spec = TypeVar("Spec", bound=FreeText)


class FreeTextEncoder(Encoder[Spec]):
    kind = "list"

    def combine(self, columns: Sequence[pa.Array]) -> pa.Array:
        return reduce(_joined, (without_markup(_as_text(column)) for column in columns))

    def shown(self, cells: Sequence[str]) -> str:
        return cells[0] if len(cells) == 1 else f"nullif(concat_ws(' ', {', '.join(cells)}), '')"


def _as_text(column: pa.Array) -> pa.Array:
    if not pa.types.is_nested(column.type):
        return column
    starts, entries = from_lists(column)
    return pc.binary_join(to_lists(starts, read_values(entries, "text").fill_null("")), " ")


def _joined(first: pa.Array, second: pa.Array) -> pa.Array:
    return pc.coalesce(pc.binary_join_element_wise(first, second, " "), first, second)
