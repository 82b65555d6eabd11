"""Writes rows as an XLSX sheet. Text is stored as text, so no cell becomes a formula."""

import math
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.database import Connection

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS = 1_048_575, 16_384, 32_767
_BATCH_ROWS = 10_000
_TIMESTAMPS = ["TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS", "TIMESTAMP WITH TIME ZONE"]
_DATE_FORMATS = {"DATE": "yyyy-mm-dd"} | dict.fromkeys(_TIMESTAMPS, "yyyy-mm-dd hh:mm:ss")


def write_workbook(db: Connection, query: str, path: Path) -> None:
    import xlsxwriter

    types, [(count,)] = db.types(query), db.rows(f"select count(*) from ({query})")
    if count > _MAX_ROWS or len(types) > _MAX_COLUMNS:
        raise JobError(
            f"The table has {count:,} rows and {len(types):,} columns, and a sheet holds {_MAX_ROWS:,} and "
            f"{_MAX_COLUMNS:,}. Export it as CSV or Parquet."
        )
    # Dates come as text, since Python's own hold no nanoseconds and no infinity.
    cells = sql.render("export/cells", query=query, types=types, as_text=[*_DATE_FORMATS, "TIME_NS", "INTERVAL"])
    options = {"constant_memory": True, "remove_timezone": True, "tmpdir": path.parent, "use_zip64": True}
    try:
        with xlsxwriter.Workbook(path, options) as book:
            sheet = SheetWriter(book, types)
            for batch in db.batches(cells, _BATCH_ROWS):
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    sheet.append(values)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise OSError(str(error)) from None


class SheetWriter:
    def __init__(self, book: Any, types: dict[str, str]) -> None:
        self.sheet, self.names, self.row = book.add_worksheet(), list(types), 0
        formats = {of: book.add_format({"num_format": pattern}) for of, pattern in _DATE_FORMATS.items()}
        self.date_formats = [formats.get(of) for of in types.values()]
        self.sheet.freeze_panes(1, 0)
        self.sheet.set_column(0, len(types) - 1, 18)
        bold = book.add_format({"bold": True})
        for place, name in enumerate(self.names):
            self._write_text(place, name, bold)

    def append(self, values: tuple[Any, ...]) -> None:
        self.row += 1
        for place, (value, date_format) in enumerate(zip(values, self.date_formats, strict=True)):
            if isinstance(value, bool):
                self.sheet.write_boolean(self.row, place, value)
            elif _is_sheet_number(value):
                self.sheet.write_number(self.row, place, value)
            elif date_format and (moment := _sheet_date(value)):
                self.sheet.write_datetime(self.row, place, moment, date_format)
            elif value is not None:
                self._write_text(place, str(value))

    def _write_text(self, place: int, text: str, style: Any = None) -> None:
        if len(text) > _MAX_CHARACTERS:
            raise JobError(
                f"Column {quoted(self.names[place])} has a value of more than {_MAX_CHARACTERS:,} characters, "
                "which a sheet's cell can't hold. Leave the column out, or export CSV or Parquet."
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # The library would take this for the sheet's own XML.
            self.sheet.write_rich_string(self.row, place, text[:1], text[1:2], text[2:])
        else:
            self.sheet.write_string(self.row, place, text, style)


def _is_sheet_number(value: Any) -> bool:
    """A sheet keeps 15 digits, so a longer integer goes in as text."""
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int | Decimal) and -1e15 < value < 1e15


def _sheet_date(text: str | None) -> datetime | None:
    """None for a blank, and for a date that a sheet's calendar lacks."""
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(text or "")).year > 1900:
            return moment
    return None
