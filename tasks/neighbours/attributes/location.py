"""Places, as points on the unit sphere, where neither the date line nor the poles are special."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.attributes import Location
from nearkin.schemas.tables import Check, ColumnSpec
from nearkin.sql import literal
from nearkin.tasks.common.arrays import nulls, to_numpy
from nearkin.tasks.ingest import Table
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.neighbours.attributes.base import SIDES, Encoder, Side
from nearkin.tasks.neighbours.index.forms import Points

EARTH_KM = 6371.0088


def _between(low: int, high: int, what: str) -> Check:
    def passes(values: pa.Array) -> pa.Array:
        degrees = to_numpy(values)
        return pa.array((low <= degrees) & (degrees <= high))

    return Check(
        passes, f"not {what} from {low} to {high}", "Correct the rows, and check that lat and lon are not swapped."
    )


_CHECKS = _between(-90, 90, "latitudes"), _between(-180, 360, "longitudes")


def _degrees(points: pa.Array) -> list[pa.Array]:
    return [pc.list_element(points, place) for place in (0, 1)]


_ON_EARTH = Check(
    lambda points: pc.and_(*(check.passes(part) for check, part in zip(_CHECKS, _degrees(points), strict=True))),
    "not a latitude from -90 to 90 and a longitude from -180 to 360",
    "Put the latitude first, or write POINT (longitude latitude).",
)


class LocationEncoder(Encoder[Location]):
    macros = ("location",)

    def __init__(self, name: str, spec: Location) -> None:
        super().__init__(name, spec)
        self.point_columns: dict[str, str | None] = dict.fromkeys(SIDES)
        """For a table that has no `lat` and `lon`, its column with the attribute's name."""

    def inspect(self, table: Table, side: Side) -> None:
        is_default = not getattr(self.spec, side) and (self.spec.lat, self.spec.lon) == ("lat", "lon")
        if is_default and not {"lat", "lon"} & table.names.keys():
            named = (column for column in table.columns if folded(column) == folded(self.name))
            self.point_columns[side] = next(named, None)

    def column_names(self, side: Side) -> Sequence[str]:
        named = getattr(self.spec, side) or self.point_columns[side] or (self.spec.lat, self.spec.lon)
        return [named] if isinstance(named, str) else named

    def needs(self, side: Side) -> list[ColumnSpec]:
        names, blanks = self.column_names(side), self.spec.missing_value
        if len(names) == 1:
            return [ColumnSpec(names[0], "point", self.key, blanks, checks=[_ON_EARTH])]
        return [
            ColumnSpec(name, "number", f"{self.key}.{key}", blanks, checks=[check], hemispheres=letters)
            for name, key, check, letters in zip(names, ("lat", "lon"), _CHECKS, ("NS", "EW"), strict=True)
        ]

    def shown(self, cells: Sequence[str]) -> str:
        return " || ', ' || ".join(cells)

    def combine(self, columns: Sequence[pa.Array]) -> pa.Array:
        lat, lon = columns if len(columns) == 2 else _degrees(columns[0])
        return pa.StructArray.from_arrays([lat, lon], ["lat", "lon"], mask=pa.array(nulls(lat) | nulls(lon)))

    def encode(self, values: pa.Array) -> pa.Array:
        lat, lon = (np.radians(to_numpy(values.field(name))) for name in ("lat", "lon"))
        axes = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
        return pa.StructArray.from_arrays(list(map(pa.array, axes)), ["x", "y", "z"], mask=values.is_null())

    def fit(self, values: pa.Array) -> tuple[pa.Table, pa.Array]:
        features = self.encode(values)
        points = self.query_features(features.drop_null())
        diagonal = float(np.linalg.norm(np.ptp(points, axis=0))) if len(points) else 0
        across = 2 * EARTH_KM * math.asin(min(diagonal / 2, 1))
        max_km = self.spec.max_km or (across if across >= 0.001 else 1.0)
        columns = {side: [column] for side, column in self.point_columns.items() if column}
        return pa.table({"max_km": [max_km]} | columns), features

    def restore(self, state: pa.Table) -> None:
        [stored] = state.to_pylist()
        self.per_radian = EARTH_KM / stored["max_km"]
        self.point_columns = {side: stored.get(side) for side in SIDES}

    def formula(self, source: str, target: str) -> str:
        return f"place_distance({source}, {target}, {literal(self.per_radian)})"

    def form(self, targets: pa.Array) -> Points:
        return Points(self.query_features(targets), self.per_radian)

    def query_features(self, sources: pa.Array) -> np.ndarray:
        return np.column_stack([to_numpy(axis, np.nan) for axis in sources.flatten()])
