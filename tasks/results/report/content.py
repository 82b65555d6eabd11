"""What a report says, for either kind of result. The files in page/ draw it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from nearkin.tasks.results.names import Name


class Link(NamedTuple):
    """A row that the page may be able to open."""

    name: Name
    row_set: str


@dataclass
class Bar:
    label: str | Link
    values: list[float]
    """One for each of the chart's series."""
    colour: int | None = None
    """Its attribute's. Default: that of the series."""


@dataclass
class Chart:
    title: str
    note: str
    bars: list[Bar]
    format: str = "{:,.0f}"
    """How a value is printed beside its bar."""
    series: list[str] = field(default_factory=list)
    """Their names, where there are several."""
    examples: list[Link] = field(default_factory=list)
    """Rows that the note ends by naming."""


@dataclass
class ValueColumn:
    """A column of a list's table that shows the rows' own values."""

    name: str
    own: int | None
    """The place of the owner's value among its texts."""
    other: int | None
    """The place of a member's value among its texts."""
    part: int | None = None
    """Its place among the shares of a distance."""
    colour: int | None = None
    marks: str | None = None
    """`words` or `tags`: those that a member shares with the owner are marked."""
    meaning: str = ""
    """Says which columns it reads, where its cells do not show them all."""


@dataclass
class Figure:
    """A column of a list's table that is a column of the list itself, such as `support`."""

    key: str
    name: str
    digits: int | None = None
    """None for text."""
    meaning: str = ""
    leads: bool = True
    """Whether it stands before the rows' own values."""


@dataclass
class ListKind:
    """One kind of list: each *owner*, such as a source, has one, of *members*, such as targets."""

    key: str
    title: str
    caption: str
    measure: str
    """The column that the bars show."""
    columns: list[ValueColumn]
    figures: list[Figure] = field(default_factory=list)
    reverse_title: str | None = None
    """If set, a member also shows the owners that list it, under this title."""
    digits: int | None = 3
    """Of the measure. None prints it as it is."""
    marks_names: bool = False
    """Whether the rows' labels are compared as text, so that shared words are marked in them too."""
    scale: float = 0
    """The least that a full bar stands for, so that a list of near rows has short bars."""
