"""What an attribute type provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal, TypeVar

import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import AttributeOptions
from nearkin.schemas.tables import Check, ColumnSpec, Kind
from nearkin.schemas.wording import listed
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest import Table, read_values
from nearkin.tasks.neighbours.attributes.words import fold
from nearkin.tasks.neighbours.index.forms import Form

Side = Literal["source", "target"]
SIDES: tuple[Side, ...] = ("source", "target")
Spec = TypeVar("Spec", bound=AttributeOptions)


class Encoder(ABC, Generic[Spec]):
    """Turns an attribute's values into features: what its macro and its form work on. A blank stays null.

    Weights, leniency, blanks, `map` and `required` are the same for every type, and no encoder's concern.
    """

    kind: Kind = "text"
    macros: tuple[str, ...]
    """The files in sql/distances/ that its formula needs."""
    alternatives = 1
    """The most probes that `query_features` gives for one value."""
    by_value = False
    """Whether its macro is so dear that it is called on distinct pairs of values, and not on pairs of rows."""
    stored = False
    """Whether a result stores its distances, since a plain DuckDB client cannot work them out."""
    neutral: float | None = None
    """The feature that leaves the attribute out where both sides have it."""
    threads = 1
    """How many `fit` and `encode` may use."""
    fold: Callable[[str], str] = staticmethod(fold)
    """How spellings and the parts of paths are made comparable. It must be the way of the run that stored them."""

    def __init__(self, name: str, spec: Spec) -> None:
        self.name = name
        self.spec = spec
        self.key = f"attributes.{name}"

    def column_names(self, side: Side) -> Sequence[str]:
        named = getattr(self.spec, side) or self.name
        return [named] if isinstance(named, str) else named

    def needs(self, side: Side) -> list[ColumnSpec]:
        blanks, checks = self.spec.missing_value, self.checks()
        return [ColumnSpec(name, self.kind, self.key, blanks, checks=checks) for name in self.column_names(side)]

    def shown(self, cells: Sequence[str]) -> str:
        """The SQL for a value as `contributions` shows it, from that for its cells as text."""
        return cells[0]

    def checks(self) -> list[Check]:
        return []

    def inspect(self, table: Table, side: Side) -> None:
        """Looks at an ingested table before it is validated, to settle what the job leaves open or to add findings."""

    def combine(self, columns: Sequence[pa.Array]) -> pa.Array:
        """One value for each row, from the columns that `needs` named."""
        return columns[0]

    def fit(self, values: pa.Array) -> tuple[pa.Table | None, pa.Array]:
        """From the target's values: the state that `restore` takes, and the target's features."""
        return None, self.encode(values)

    def restore(self, state: pa.Table) -> None:
        raise NotImplementedError

    @abstractmethod
    def encode(self, values: pa.Array) -> pa.Array:
        """The features of source values. Each depends on its own value and the state alone."""

    def register(self, db: Connection) -> None:
        """Adds any Python function that the formula calls."""

    @abstractmethod
    def formula(self, source: str, target: str) -> str:
        """The call of the macro, on two features that are not null.

        `explain` calls the macros that a result has stored, so a released one keeps its name and its arguments.
        """

    @abstractmethod
    def form(self, targets: pa.Array) -> Form:
        """The target's features in one of the general forms that the search knows."""

    @abstractmethod
    def query_features(self, sources: pa.Array) -> Any:
        """The source's features as that form's `probes` takes them."""

    def job_values(self, option: str, values: Sequence[str]) -> pa.Array:
        """Values from the job, read and checked as the column's are."""
        read = read_values(pa.array(values, pa.string()), self.kind)
        tests = [(read.is_valid(), f"not valid for type {self.spec.type}")]
        for passes, problem in [*tests, *((check.passes(read), check.problem) for check in self.checks())]:
            if bad := [value for value, good in zip(values, passes.to_pylist(), strict=True) if not good]:
                raise JobError(f"{self.key}.{option} has values that are {problem}: {listed(bad)}. Correct the job.")
        return read
