"""Places, as points on the unit sphere, where neither the date line nor the poles are special."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.attributes import Location
from nearkin.schemas.tables import Check, ColumnSpec
from nearkin.sql import literal
from nearkin.tasks.common.arrays import nulls, to_numpy
from nearkin.tasks.neighbours.attributes.base import Encoder, Side
from nearkin.tasks.neighbours.index.forms import Points

EARTH_KM = 6371.0088


def _between(low: int, high: int, what: str) -> Check:
    def passes(values: pa.Array) -> pa.Array:
        degrees = to_numpy(values)
        return pa.array((low <= degrees) & (degrees <= high))

    return Check(
        passes, f"not {what} from {low} to {high}", "Correct the rows, and check that lat and lon are not swapped."
    )


class LocationEncoder(Encoder[Location]):
    macros = ("location",)
    nanoseconds = 50

    def needs(self, side: Side) -> list[ColumnSpec]:
        lat, lon = getattr(self.spec, side) or (self.spec.lat, self.spec.lon)
        return [
            ColumnSpec(
                lat, "number", f"{self.key}.lat", self.spec.missing_value, checks=[_between(-90, 90, "latitudes")]
            ),
            ColumnSpec(
                lon, "number", f"{self.key}.lon", self.spec.missing_value, checks=[_between(-180, 360, "longitudes")]
            ),
        ]

    def shown(self, cells: Sequence[str]) -> str:
        return " || ', ' || ".join(cells)

    def combine(self, columns: Sequence[pa.Array]) -> pa.Array:
        return pa.StructArray.from_arrays(columns, ["lat", "lon"], mask=pa.array(nulls(columns[0]) | nulls(columns[1])))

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
        return pa.table({"max_km": pa.array(np.array([max_km]))}), features

    def restore(self, state: pa.Table) -> None:
        self.per_radian = EARTH_KM / state["max_km"][0].as_py()

    def formula(self, source: str, target: str) -> str:
        return f"place_distance({source}, {target}, {literal(self.per_radian)})"

    def form(self, targets: pa.Array) -> Points:
        return Points(self.query_features(targets), self.per_radian)

    def query_features(self, sources: pa.Array) -> np.ndarray:
        return np.column_stack([to_numpy(axis, np.nan) for axis in sources.flatten()])
