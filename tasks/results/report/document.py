"""A whole report, and its page."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import quote

import jinja2

from nearkin.tasks.results.report.blocks import BLOCK_ROWS
from nearkin.tasks.results.report.content import Chart, Link
from nearkin.tasks.results.report.lists import FIRST_CODE, Lists
from nearkin.tasks.results.report.rows import RowSet

MARK = '<meta name="generator" content="nearkin">'
FOLDER = Path(__file__).parent / "page"
SCRIPTS = ["dom", "store", "lists", "address", "search", "finder", "cells", "table", "controls", "panel", "main"]
"""They share one scope, and run in this order."""


@dataclass
class Report:
    subtitle: str
    facts: dict[str, str]
    notices: list[str]
    """What was left out."""
    row_sets: list[RowSet]
    lists: list[Lists]
    """A row opens on the first of these that it has, which is the one that `show` gives."""
    charts: list[Chart]
    shares_ids: bool = False
    """Whether a target with a source's id is that source."""

    def html(self, title: str) -> Iterator[str]:
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(FOLDER), autoescape=True, trim_blocks=True, lstrip_blocks=True
        )
        parts: list[RowSet | Lists] = [*self.row_sets, *self.lists]
        blocks = {name: block for part in parts for name, block in part.blocks().items()}
        return templates.get_template("page.html").generate(
            title=title,
            mark=MARK,
            report=self,
            address=self._address,
            layout=self._layout(),
            blocks=blocks,
            styles=_joined([f"{name}.css" for name in ("colours", "page", "explorer", "table", "phone")]),
            script=_joined([f"{name}.js" for name in SCRIPTS]),
        )

    def _layout(self) -> dict[str, object]:
        """What the script needs to know to read the blocks."""
        return {
            "blockRows": BLOCK_ROWS,
            "firstCode": FIRST_CODE,
            "sharesIds": self.shares_ids,
            "isPartial": any(len(rows.rows) < rows.total for rows in self.row_sets),
            "sets": [{"key": rows.key, "noun": rows.names.noun, "details": rows.details} for rows in self.row_sets],
            "lists": [asdict(own.kind) | {"owners": own.owners.key, "members": own.members.key} for own in self.lists],
        }

    def _address(self, link: Link) -> str | None:
        """None if the report does not hold that row."""
        [rows] = [rows for rows in self.row_sets if rows.key == link.row_set]
        suffix = "" if rows is self.row_sets[0] else f"&of={rows.key}"
        return f"#row={quote(link.name.id, safe='')}{suffix}" if rows.holds(link.name) else None


def _joined(files: list[str]) -> str:
    return "\n".join((FOLDER / file).read_text(encoding="utf-8") for file in files)
