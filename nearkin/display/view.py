"""A titled table with notes, drawn for a terminal or for Jupyter."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from rich.console import Console, RenderableType
from rich.progress_bar import ProgressBar
from rich.text import Text

from nearkin.display.cells import NUMBER_COLUMNS, Cells, grid, headings, text


@dataclass(frozen=True)
class View:
    title: str
    rows: list[Cells]
    notes: Sequence[str] = ()

    def parts(self) -> list[RenderableType]:
        """What to print, in order."""
        title = [text(self.title, "bold")] if self.title else []
        table = [grid(self.rows)] if self.rows else []
        gap = [""] if self.rows and self.notes else []
        return [*title, *table, *gap, *map(text, self.notes)]

    def __str__(self) -> str:
        console = Console(file=(file := io.StringIO()), color_system=None, force_jupyter=False)
        for part in self.parts():
            console.print(part, soft_wrap=isinstance(part, Text))
        return "\n".join(line.rstrip() for line in file.getvalue().splitlines())

    def html(self) -> str:
        heads = headings(self.rows)
        lines = [[_html_cell("th", head, text(head)) for head in heads]]
        lines += [[_html_cell("td", head, row[head]) for head in heads] for row in self.rows]
        header, *body = (f"<tr>{''.join(line)}</tr>" for line in lines)
        table = f"<table><thead>{header}</thead><tbody>{''.join(body)}</tbody></table>" if body else ""
        title = f"<p><b>{escape(self.title)}</b></p>" if self.title else ""
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        # Without these classes, Jupyter takes the text between two dollar signs for a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{title}{table}{notes}</div>'


def _html_cell(tag: str, heading: str, content: RenderableType | None) -> str:
    if isinstance(content, ProgressBar):
        inner = f'<progress max="{content.total}" value="{content.completed}"></progress>'
    else:
        inner = escape(str(content or ""))
    return f'<{tag} style="text-align: {"right" if heading in NUMBER_COLUMNS else "left"}">{inner}</{tag}>'
