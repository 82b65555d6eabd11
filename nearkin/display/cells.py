"""Values as the cells of a table. A user's text stays text."""

import re
from collections.abc import Iterable, Mapping

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

Cells = Mapping[str, RenderableType | None]
"""One row, by heading."""

_LONG_DECIMAL = re.compile(r"\b\d{1,6}\.\d{10,}\b")
NUMBER_COLUMNS = {"rank", "distance", "weight", "share", "overlap", "score", "prediction", "boost", "spread"}


def text(value: object, style: str = "") -> Text:
    """A value as nothing but text: no markup in it is read, and no control character reaches the terminal."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+", " ", str(value)), style)


def cell(value: object, most: int = 36) -> Text:
    """A value on one line, cut short where it is long or the terminal is narrow."""
    shown = (
        text("blank", "dim italic")
        if value is None
        else text(_LONG_DECIMAL.sub(lambda n: f"{float(n[0]):.6g}", str(value)))
    )
    shown.no_wrap, shown.overflow = True, "ellipsis"
    shown.truncate(most)
    return shown


def decimal(value: float | None, places: int = 3) -> Text | None:
    return None if value is None else text(f"{value:.{places}f}")


def headings(rows: list[Cells]) -> list[str]:
    """A column that is None in every row is left out."""
    return [head for row in rows[:1] for head in row if any(other[head] is not None for other in rows)]


def grid(rows: Iterable[Cells]) -> Table:
    rows = list(rows)
    heads = headings(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim")
    for head in heads:
        is_number = head in NUMBER_COLUMNS
        table.add_column(text(head), justify="right" if is_number else "left", no_wrap=is_number, overflow="fold")
    for row in rows:
        table.add_row(*(row[head] for head in heads))
    return table
