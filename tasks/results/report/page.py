"""What a report holds. page.html and page.js draw it, the same way for both kinds of result."""

from dataclasses import dataclass, field

MAX_ROWS = 1_000
"""Sources or users that can be looked up."""
MAX_RANK = 20
MAX_CELLS = 150_000


@dataclass
class Chart:
    title: str
    note: str
    labels: list[str] | list[float]
    series: list[tuple[str, list[float]]]
    measure: str
    """What the length of a bar means."""
    scale: str = ""
    """What the labels measure, where they are numbers."""
    keyed: bool = False
    """Whether each bar has the colour of the page's part in the same place."""


@dataclass
class Entry:
    """A neighbour, or a recommendation."""

    name: str
    total: float
    parts: list[float]
    """What its bar is made of."""
    cells: list[str]
    differences: list[float | None] = field(default_factory=list)
    """From 0 to 1: how strongly to shade each cell."""


@dataclass
class Row:
    """A source, or a user."""

    name: str
    cells: list[str] = field(default_factory=list)
    listed: list[Entry] = field(default_factory=list)


@dataclass
class Page:
    subtitle: str
    facts: list[tuple[str, str]]
    sampled: str
    """Says what was left out to keep the page quick."""
    caption: str
    measure: str
    parts: list[str]
    columns: list[str]
    rows: list[Row]
    charts: list[Chart]
