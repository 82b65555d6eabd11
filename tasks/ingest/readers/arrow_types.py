"""Brings Arrow columns to types that several files share, and that every DuckDB client can read."""

import warnings
from collections.abc import Collection
from contextlib import suppress

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.tasks.common.arrays import whole
from nearkin.tasks.common.database import connect, fetch
from nearkin.tasks.ingest.cells import is_list, plain, spelled

_LONGEST_ARRAY = 100_000


def common_type(types: Collection[pa.DataType]) -> pa.DataType | None:
    """The type that holds them all, such as a wider number, if there is one."""
    with suppress(pa.ArrowException):
        return pa.unify_schemas([pa.schema({"": of}) for of in types], promote_options="permissive").types[0]
    return None


def storable(values: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """The column in a type that DuckDB 1.1 has: the nearest one, or else text."""
    of = _storable_type(values.type)
    if of == values.type:
        return values
    values = whole(values)
    if pa.types.is_run_end_encoded(values.type):
        return storable(pc.run_end_decode(values))
    if isinstance(values, pa.ExtensionArray):
        return storable(values.storage)
    if pa.types.is_dictionary(values.type) or values.type in (pa.float16(), pa.null()):
        return storable(plain(values))
    if pa.types.is_timestamp(values.type) and values.type.unit in ("s", "ms"):
        return _in_microseconds(values, of)
    if of is not None:
        with suppress(pa.ArrowException):
            return values.cast(options=pc.CastOptions(of, allow_time_truncate=True))
    if not pa.types.is_nested(values.type):
        return spelled(values)
    return pa.array([None if cell is None else str(cell) for cell in values.to_pylist()], pa.string())


def _in_microseconds(times: pa.Array, of: pa.DataType) -> pa.Array:
    """A time that is too far off or too long for that, as Java's largest is, becomes the largest that there is."""
    ticks, factor = times.view(pa.int64()), {"s": 10**6, "ms": 10**3}[times.type.unit]
    too_far = pc.greater(pc.abs(ticks.cast(pa.float64(), safe=False)), 9e18 / factor)
    largest = pc.multiply(pc.sign(ticks).cast(pa.int64()), 2**63 - 1)
    return pc.if_else(too_far, largest, pc.multiply(ticks, factor)).view(of)


def mended(values: pa.Array | pa.ChunkedArray, *, check_text: bool) -> pa.Array | pa.ChunkedArray:
    """A column that the job does not use, without what Arrow allows and DuckDB refuses."""
    of = values.type
    if of in (pa.duration("s"), pa.duration("ms")):
        return _in_microseconds(whole(values), pa.duration("us"))
    try:
        if check_text and of in (pa.string(), pa.large_string()):
            values.validate(full=True)
        elif "map<" in str(of):
            with connect() as db:
                fetch(db, "select count(cell) from cells", {"cells": pa.table({"cell": storable(values)})})
    except pa.ArrowInvalid:
        cells = values.cast(pa.large_binary()).to_pylist()
        return pa.array([cell if cell is None else cell.decode(errors="replace") for cell in cells], of)
    except duckdb.InvalidInputException:
        # Parquet's rule is that a repeated key has its last value.
        with warnings.catch_warnings(action="ignore"):
            return pa.array(values.to_pylist(maps_as_pydicts="lossy"), of)
    return values


def _storable_type(of: pa.DataType) -> pa.DataType | None:
    if pa.types.is_timestamp(of) and (of.unit in ("s", "ms") or of.tz):
        return pa.timestamp("us", of.tz)
    if pa.types.is_decimal(of):
        return pa.decimal128(of.precision, of.scale) if 0 <= of.scale <= of.precision <= 38 else None
    if isinstance(of, pa.BaseExtensionType):
        known = of.extension_name in ("arrow.uuid", "arrow.json", "arrow.bool8")
        return of if known else None
    if pa.types.is_dictionary(of):
        return of if of.value_type in (pa.string(), pa.large_string(), pa.string_view()) else None
    if is_list(of) or pa.types.is_list_view(of) or pa.types.is_large_list_view(of):
        inner = _storable_type(of.value_type)
        if inner == of.value_type and is_list(of) and 0 < getattr(of, "list_size", 1) < _LONGEST_ARRAY:
            return of
        return None if inner is None else pa.large_list(inner)
    if pa.types.is_map(of):
        key, item = _storable_type(of.key_type), _storable_type(of.item_type)
        if key is None or item is None:
            return None
        return of if (key, item) == (of.key_type, of.item_type) else pa.map_(key, item)
    if pa.types.is_struct(of):
        types = [_storable_type(field.type) for field in of]
        names = {field.name.lower() for field in of if field.name}
        if any(own is None for own in types) or not 0 < len(names) == len(of):
            return None
        return pa.struct([field.with_type(own) for field, own in zip(of, types, strict=True)])
    if pa.types.is_union(of) or pa.types.is_run_end_encoded(of):
        return None
    return {pa.float16(): pa.float32(), pa.time64("ns"): pa.time64("us"), pa.null(): pa.string()}.get(of, of)
