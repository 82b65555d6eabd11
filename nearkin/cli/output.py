"""Prints for people, or as JSON or CSV for programs."""

import io
import json
import sys
from typing import TYPE_CHECKING, Literal

from rich.console import Console, RenderableType
from rich.text import Text

if TYPE_CHECKING:
    import pyarrow as pa

    from nearkin.display.answers import RankedList

Format = Literal["table", "json", "csv"]


def say(*lines: RenderableType) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name in another script must not end a finished run with an error
    console = Console()
    for line in lines:
        console.print(line, soft_wrap=isinstance(line, Text))


def print_list(listed: "RankedList", format: Format) -> None:
    if format == "table":
        say(*listed.view().parts())
    else:
        for_programs(listed.table, format)


def for_programs(rows: "pa.Table", format: Format) -> None:
    if format == "json":
        print_json(rows.to_pylist())
    else:
        from nearkin.tasks.results.export import write_csv

        sys.stdout.flush()
        write_csv(rows, sys.stdout.buffer)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))
