"""Prints tables for people, or as JSON or CSV for programs."""

import io
import json
import re
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import pyarrow as pa

Format = Literal["table", "json", "csv"]

_LONG_DECIMAL = re.compile(r"\b\d{1,6}\.\d{10,}\b")
_NUMBERS = {"rank", "distance", "weight", "share", "overlap", "score", "prediction", "boost", "spread"}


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


def ranked(row: Mapping[str, Any], noun: str = "target") -> dict[str, Text | None]:
    """The cells that every list starts with."""
    return {
        "rank": text(row["rank"]),
        noun: text(row[f"{noun}_id"], "cyan"),
        "name": cell(row["label"]) if row["label"] else None,
        "distance": decimal(row.get("distance")),
    }


def say(*lines: RenderableType) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name in another script must not end a finished run with an error
    console = Console()
    for line in lines:
        console.print(line, soft_wrap=isinstance(line, Text))


def grid(rows: Iterable[Mapping[str, RenderableType | None]]) -> Table:
    """From each row's cells by their heading. A column that is None in every row is left out."""
    rows = list(rows)
    heads = [head for row in rows[:1] for head in row if any(other[head] is not None for other in rows)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim")
    for head in heads:
        is_number = head in _NUMBERS
        table.add_column(text(head), justify="right" if is_number else "left", no_wrap=is_number, overflow="fold")
    for row in rows:
        table.add_row(*(row[head] for head in heads))
    return table


def for_programs(rows: "pa.Table", format: Format) -> None:
    if format == "json":
        print_json(rows.to_pylist())
    else:
        from nearkin.tasks.results.export import write_csv

        sys.stdout.flush()
        write_csv(rows, sys.stdout.buffer)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))
