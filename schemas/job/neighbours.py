"""A neighbours job: rows compared by their attributes."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from nearkin.schemas.job.attributes import AnyAttribute, Hierarchy, Missing
from nearkin.schemas.job.common import MAX_K, CommonJob
from nearkin.schemas.job.inputs import Input, Rows, Values
from nearkin.schemas.job.picks import Picking

MAX_ATTRIBUTES = 500
# The smallest distance that is told from 0 is 1e-9, and a higher power of that underflows.
MAX_POWER = 32


class Exclude(Input):
    """Pairs never to list."""

    source: str = "source_id"
    """The column with the source's id."""
    target: str = "target_id"
    """The column with the target's id."""


class NeighboursJob(Picking, CommonJob):
    source: Rows
    """The rows to find neighbours for."""
    target: Rows | None = None
    """The rows to find them among. Default: the source."""
    attributes: dict[str, AnyAttribute] = Field(min_length=1, max_length=MAX_ATTRIBUTES)
    """What to compare, by column name."""
    k: int = Field(10, ge=1, le=MAX_K)
    """How many neighbours to list for each row."""
    metric: Literal["euclidean", "manhattan", "supremum"] | Annotated[float, Field(ge=1, le=MAX_POWER)] = "euclidean"
    """How the attributes' distances add up: a name, or the power r of a Minkowski distance."""
    normalise: bool = True
    """Divides by the weights that count, so that a distance lies between 0 and 1."""
    missing: Missing = "penalise"
    """What a blank target value does: `penalise` costs 1, `skip` leaves the attribute out."""
    max_distance: float | None = Field(None, ge=0)
    """Lists no pair that is further apart."""
    within: Values = []
    """Lists only pairs that are equal in these columns."""
    differ: Values = []
    """Lists no pair that is equal in any of these columns."""
    exclude: Exclude | None = None
    """A table of pairs never to list."""
    exclude_self: bool | None = None
    """Drops pairs with equal ids. Default: where both sides name the same table and id."""
    capacity: Annotated[int, Field(ge=1, le=10**9)] | Annotated[str, Field(pattern=r"[^-+\d.]")] | None = None
    """No target is picked for more lists than this: a number, or a target column of numbers."""

    @model_validator(mode="after")
    def _something_counts(self) -> Self:
        if not any(attribute.weight for attribute in self.attributes.values()):
            raise ValueError("every attribute has weight 0, so no pair has a distance. Give one a weight above 0")
        return self

    @model_validator(mode="after")
    def _picks_agree(self) -> Self:
        self.check_pool("k", self.k)
        if self.capacity and self.diversity is not None:
            raise ValueError("capacity takes all pairs in one order, which diversity would change. Remove one of them")
        return self

    @property
    def has_picks(self) -> bool:
        return super().has_picks or bool(self.capacity)

    @property
    def pool_size(self) -> int:
        """How many targets are ranked for each source."""
        return self.pool_for(self.k)

    @property
    def power(self) -> float:
        """The r of the Minkowski distance: infinite for supremum."""
        named = {"manhattan": 1.0, "euclidean": 2.0, "supremum": float("inf")}
        return named[self.metric] if isinstance(self.metric, str) else self.metric

    @property
    def drops_self(self) -> bool:
        if self.exclude_self is not None:
            return self.exclude_self
        source, target = self.source, self.target or self.source
        keys = ("sheet", "table", "query", "id")
        names = [[(getattr(rows, key) or "").strip().casefold() for key in keys] for rows in (source, target)]
        return source.data is target.data and source.path == target.path and names[0] == names[1]

    def inputs(self) -> dict[str, Input]:
        tables: dict[str, Input | None] = {"source": self.source, "target": self.target, "exclude": self.exclude}
        for name, attribute in self.attributes.items():
            if isinstance(attribute, Hierarchy):
                tables[f"attributes.{name}.tree"] = attribute.tree
        return {key: table for key, table in tables.items() if table}
