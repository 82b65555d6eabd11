"""nearkin's ids are text. This gives them back in the type that they had in a caller's own table."""

from collections.abc import Mapping
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.common import CommonJob
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import whole
from nearkin.tasks.ingest import as_arrow, read_values
from nearkin.tasks.ingest.names import locate

AnyJob = TypeVar("AnyJob", bound=CommonJob)


def with_arrow_tables(job: AnyJob) -> AnyJob:
    """The job, with a source or target that is in memory as an Arrow table, since a stream can be read only once."""
    update, read = {}, {}
    for side in ("source", "target"):
        if (spec := getattr(job, side, None)) and spec.data is not None:
            # A table that is given twice stays one table.
            if id(spec.data) not in read:
                read[id(spec.data)] = as_arrow(spec.data, side)
            update[side] = spec.model_copy(update={"data": read[id(spec.data)]})
    return job.model_copy(update=update)


def given_ids(job: NeighboursJob) -> dict[str, pa.Array | None]:
    """For `source_id` and `target_id`, the caller's own column. The job is one that `with_arrow_tables` gave."""
    sides = {"source_id": job.source, "target_id": job.target or job.source}
    return {name: column_of(rows.data, rows.id) for name, rows in sides.items()}


def column_of(table: pa.Table | None, column: str | None) -> pa.Array | None:
    """None for a file, for numbered rows and for a column that `sql` made."""
    if table is None or column is None:
        return None
    place = locate(table.column_names, [column], "the table").get(column)
    return None if place is None else whole(table[place])


def with_given_ids(rows: pa.Table, given: Mapping[str, pa.Array | None]) -> pa.Table:
    """`given` has, for some columns of ids in `rows`, the caller's own column that they came from."""
    for name, own in given.items():
        if own is not None and name in rows.column_names:
            rows = rows.set_column(rows.column_names.index(name), name, _restored(rows[name], own))
    return rows


def _restored(ids: pa.ChunkedArray, own: pa.Array) -> pa.Array | pa.ChunkedArray:
    """The ids stay text where the table's `sql` has made other ids under the same name."""
    if pa.types.is_integer(own.type) or own.type in (pa.string(), pa.large_string(), pa.string_view()):
        try:
            return ids.cast(own.type)
        except pa.ArrowInvalid:
            return ids
    places = pc.index_in(ids, read_values(own, "id"))
    return ids if places.null_count > ids.null_count else own.take(places)
