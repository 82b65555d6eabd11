"""An attribute of a job: its type's encoder, with the options that all types share."""

import math
from collections.abc import Collection, Sequence

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import Faults
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.attributes import encoder_for
from nearkin.tasks.neighbours.attributes.base import Encoder, Side
from nearkin.tasks.neighbours.attributes.mapping import Mapping
from nearkin.tasks.neighbours.attributes.rules import DifferEncoder, RuleEncoder, WithinEncoder
from nearkin.tasks.neighbours.attributes.sparse_dot import use_compiled_products
from nearkin.tasks.neighbours.attributes.summed import SummedEncoder

SLACK = 1e-13
"""By which a distance may exceed `required`, so that 0.1 + 0.2 passes 0.3."""


class Attribute:
    def __init__(self, place: int, encoder: Encoder, job: NeighboursJob) -> None:
        self.encoder, self.spec, self.name = encoder, encoder.spec, encoder.name
        self.mapping = Mapping(encoder) if self.spec.map else None
        self.weight, self.leniency = float(self.spec.weight), float(self.spec.leniency)
        self.limit = math.inf if self.spec.required is None else self.spec.required + SLACK
        self.power = 1.0 if job.metric == "supremum" else job.power
        self.skips_blanks = (self.spec.missing or job.missing) == "skip"
        self.is_rule = isinstance(encoder, RuleEncoder)
        self.requirement = f"{encoder.key}: {self.name}" if self.is_rule else f"{self.name}: required"
        """How `explain` names it where it drops a pair."""
        self.summed = encoder if isinstance(encoder, SummedEncoder) and not self.mapping else None
        """The encoder, if a shortlist holds a pair's sums in place of its features: Σx² as `s`, and Σy² as `t`."""
        # Its names in SQL: the source's feature, the target's, their Σxy, their distance, and its tables.
        self.s, self.t, self.xy, self.d, self.lookup, self.state = (
            f"{name}{place}" for name in ("s", "t", "xy", "d", "lookup", "state")
        )

    @property
    def neutral(self) -> float | None:
        return self.encoder.neutral

    @property
    def alternatives(self) -> int:
        """The most target values that one source value has a distance of its own to."""
        return self.encoder.alternatives * max(map(len, self.spec.map.values()), default=1)

    def formula(self, source: str, target: str) -> str:
        """The SQL for the type's own distance. Of a mapped source's several values, the nearest counts."""
        if self.mapping:
            return f"list_min(list_transform({source}, lambda mapped: {self.encoder.formula('mapped', target)}))"
        return self.encoder.formula(source, target)

    def bent(self, distance: str) -> str:
        """The SQL for a distance with its leniency."""
        return distance if self.leniency == 1 else f"bent({distance}, {sql.literal(self.leniency)})"

    @property
    def term(self) -> str:
        """The SQL for what the attribute adds to the total: weight × dʳ."""
        d, r = self.d, self.power
        powered = d if r == 1 else f"{d} * {d}" if r == 2 else f"pow({d}, {sql.literal(r)})"
        return powered if self.weight == 1 else f"{sql.literal(self.weight)} * {powered}"

    @property
    def passes(self) -> str:
        """The SQL for whether a pair passes `required`. A blank source asks nothing, and a blank target fails."""
        return f"({self.s} is null or ({self.t} is not null and coalesce({self.d}, 0) <= {sql.literal(self.limit)}))"

    def may_be_left_out(self, blanks: Collection[str]) -> bool:
        return self.s in blanks or (self.t in blanks and self.skips_blanks) or self.neutral is not None

    def needs(self, side: Side) -> list[ColumnSpec]:
        needs = self.encoder.needs(side)
        return self.mapping.needs(*needs) if self.mapping and side == "source" else needs

    def columns(self, side: Side) -> list[str]:
        return [need.column for need in self.encoder.needs(side)]

    def shown(self, side: Side) -> str:
        """The SQL for its value as text, in a row of the table `source` or `target`."""
        return self.encoder.shown([column_text(side, column) for column in self.columns(side)])

    def encode(self, columns: Sequence[pa.Array]) -> pa.Array:
        """The source's features, from the columns that `needs` named."""
        return self.mapping.encode(columns) if self.mapping else self.encoder.encode(self.encoder.combine(columns))


def column_text(table: str, column: str) -> str:
    """The SQL for a cell as text. A year or an ISBN in a column of floats gets no ".0"."""
    own = f"{table}.{sql.name(column)}"
    # DuckDB 1.x cannot read a stored view that calls `if`.
    plain = rf"regexp_replace({own}::varchar, '\.0$', '')"
    return f"case when typeof({own}) in ('DOUBLE', 'FLOAT') then {plain} else {own}::varchar end"


def attributes_of(job: NeighboursJob, prepared: Tables | None = None) -> list[Attribute]:
    """The job's attributes, then the columns of `within` and `differ`. With `prepared`, they are ready to use."""
    attributes: list[Attribute] = []
    faults = Faults()
    for place, (name, spec) in enumerate(job.attributes.items()):
        with faults:
            attributes.append(Attribute(place, encoder_for(name, spec, (prepared or {}).get(f"state{place}")), job))
    faults.raise_any()
    for encoder in [*map(WithinEncoder, job.within), *map(DifferEncoder, job.differ)]:
        attributes.append(Attribute(len(attributes), encoder, job))
    for attribute in attributes:
        if prepared and attribute.state in prepared:
            attribute.encoder.restore(prepared[attribute.state])
    return attributes


def macro_files(attributes: Sequence[Attribute]) -> tuple[str, ...]:
    """The files in sql/distances/ with the macros that these attributes call."""
    files = ["rounding", "leniency", *(file for attribute in attributes for file in attribute.encoder.macros)]
    return tuple(dict.fromkeys(files))


def macros_of(attributes: Sequence[Attribute]) -> str:
    """The statements that create those macros."""
    return "\n".join(sql.render(f"distances/{file}") for file in macro_files(attributes))


def create_ranking_macros(db: Connection, files: Sequence[str]) -> None:
    """Creates macros in a database of nearkin's own, where they may call Python functions."""
    db.execute("\n".join(sql.render(f"distances/{file}") for file in files))
    if "bags" in files:
        use_compiled_products(db)
