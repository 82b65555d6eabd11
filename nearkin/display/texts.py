"""Shows the values of text attributes, which may be long and may repeat each other's columns."""

import re
from collections.abc import Iterable

from rich.text import Text

from nearkin.display.cells import cell, text
from nearkin.schemas.job import Job
from nearkin.schemas.job.attributes import FreeText

LONGEST_TEXT = 110
_WORD = re.compile(r"\w+")


def text_attributes(job: Job) -> set[str]:
    return {name for name, spec in getattr(job, "attributes", {}).items() if isinstance(spec, FreeText)}


def remainder(value: str, shown: Iterable[str | None]) -> str:
    """The value without the texts that it starts with and that are shown already, as "… the rest"."""
    start = max((own for own in shown if own and f"{value} ".startswith(f"{own} ")), key=len, default="")
    return f"…{value[len(start) :]}" if start else value


def text_cells(values: dict[str, str | None], others: Iterable[str | None]) -> dict[str, Text]:
    """For one side of a pair, by attribute: each text once, with the words of the `others` in bold."""
    shared = {word.casefold() for other in others for word in _WORD.findall(other or "")}
    cells, shown = {}, dict[str, str]()
    for name, value in sorted(values.items(), key=lambda item: len(item[1] or "")):
        if value is None:
            cells[name] = cell(None)
        elif value in shown:
            cells[name] = text(f"as {shown[value]}", "dim italic")
        else:
            cells[name] = own = text(remainder(value, shown))
            own.truncate(LONGEST_TEXT, overflow="ellipsis")
            for word in _WORD.finditer(own.plain):
                if word[0].casefold() in shared:
                    own.stylize("bold", *word.span())
            shown[value] = name
    return cells
