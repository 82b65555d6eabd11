"""What is proposed: an attribute for some columns, and a whole job."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from nearkin.tasks.propose.profile import Column


@dataclass(frozen=True)
class Allowed:
    """What a proposal may do."""

    ratings: bool = False
    """Take the tables for ratings and their items."""
    linking: bool = True
    """Take two tables for lists of the same things."""
    meaning: bool = False
    """Compare free text by its meaning."""


@dataclass(eq=False)
class Guess:
    """An attribute, used or left out."""

    name: str
    columns: list[Column]
    """The columns that it reads in the target."""
    keys: dict[str, Any] = field(default_factory=dict)
    """The attribute's options. None are proposed for a column that can't be compared."""
    note: str = ""
    """The reason, which stands beside it in the job."""
    used: bool = True
    identifies: bool = False
    """Whether its values name a row and do not describe it, so that they count only between two tables."""
    warning: str = ""
    """What a caller who never sees the job must be told: that values were not read."""
    cleaning: str = ""
    """The SQL that must replace its column before it can be read."""

    @classmethod
    def of(cls, column: Column, type: str, note: str = "", **keys: Any) -> Self:
        return cls(column.name, [column], {"type": type, **keys}, note)

    @property
    def type(self) -> str | None:
        return self.keys.get("type")

    @property
    def blank_share(self) -> float:
        """Of the target's rows. Stray values count as blank, and so do those of `missing_value`."""
        column = max(self.columns, key=lambda column: column.filled)
        named = sum(map(self.keys.get("missing_value", []).__contains__, column.texts)) / max(len(column.sample), 1)
        return 1 - column.filled / column.rows + (column.written.stray_rows / column.rows if column.written else named)

    def left_out(self, why: str) -> Self:
        return replace(self, note=why, used=False, warning="", cleaning="")

    def unreadable(self, why: str) -> Self:
        return replace(self.left_out(why), warning=f"is left out: {why}")

    def identifier(self, why: str) -> Self:
        return replace(self.left_out(why), identifies=True)


@dataclass
class Proposal:
    keys: dict[str, Any]
    """The job, but for its attributes."""
    guesses: list[Guess] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    """The reasons for some of the keys. That for `attributes` says how they are weighted."""
    remarks: list[str] = field(default_factory=list)
    """Comments for the end of the job."""
