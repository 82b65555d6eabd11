"""Writes rows as CSV, Parquet, XLSX or JSON Lines. No cell becomes a formula."""

import json
import math
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest.cells import plain, spelled

_BATCH_ROWS = 100_000
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LETTERS = 1_048_575, 16_384, 32_767


def write_csv(rows: pa.Table | pa.RecordBatchReader, file: IO[bytes]) -> None:
    names = _defused(pa.array(rows.schema.names, pa.string())).to_pylist()

    def flat(batch: pa.Table | pa.RecordBatch) -> pa.Table:
        return pa.table([_csv_column(plain(column)) for column in batch.columns], names)

    pa.csv.write_csv(flat(rows.schema.empty_table()), file)
    for batch in [rows] if isinstance(rows, pa.Table) else rows:
        pa.csv.write_csv(flat(batch), file, pa.csv.WriteOptions(include_header=False))


def _csv_column(values: pa.Array) -> pa.Array:
    if pa.types.is_nested(values.type):
        return pa.array([None if value is None else _json(value) for value in values.to_pylist()], pa.string())
    bare = pa.types.is_integer(values.type) or pa.types.is_floating(values.type) or values.type == pa.bool_()
    return values if bare else _defused(spelled(values))


def _defused(texts: pa.Array) -> pa.Array:
    """With an apostrophe before any text that a spreadsheet would run. A number with a sign is harmless."""
    risky = pc.match_substring_regex(texts, r"^(\s*[-+=@＝＋－＠]|[\t\r])")
    if not risky.true_count:
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, r"^[-+]\d+(\.\d+)?$"))
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _csv(db: Connection, query: str, path: Path) -> None:
    with path.open("wb") as file:
        write_csv(db.batches(query, _BATCH_ROWS), file)


def _copy(format: str) -> Callable[[Connection, str, Path], None]:
    def write(db: Connection, query: str, path: Path) -> None:
        db.execute(f"copy ({query}) to {sql.literal(path.resolve())} (format {format})")

    return write


def _xlsx(db: Connection, query: str, path: Path) -> None:
    import xlsxwriter

    names = list(db.types(query))
    [(count,)], width = db.rows(f"select count(*) from ({query})"), len(names)
    if count > _SHEET_ROWS or width > _SHEET_COLUMNS:
        raise JobError(
            f"The table has {count:,} rows and {width:,} columns, and a sheet holds {_SHEET_ROWS:,} and "
            f"{_SHEET_COLUMNS:,}. Export it as CSV or Parquet."
        )
    options = {"constant_memory": True, "remove_timezone": True, "tmpdir": path.parent, "use_zip64": True}
    with xlsxwriter.Workbook(path, options) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, width - 1, 18)

        def write_text(row: int, place: int, text: str, style: Any = None) -> None:
            if len(text) > _CELL_LETTERS:
                raise JobError(
                    f"Column {quoted(names[place])} has a value of more than {_CELL_LETTERS:,} characters, "
                    "which a sheet's cell can't hold. Leave the column out, or export CSV or Parquet."
                )
            if text.startswith("<r>") and text.endswith("</r>"):
                # The library would take this for the sheet's own XML.
                sheet.write_rich_string(row, place, text[:1], text[1:2], text[2:])
            else:
                sheet.write_string(row, place, text, style)

        for place, name in enumerate(names):
            write_text(0, place, name, bold)
        batches = (zip(*(c.to_pylist() for c in batch.columns), strict=True) for batch in db.batches(query, 10_000))
        for row, values in enumerate((values for batch in batches for values in batch), 1):
            for place, value in enumerate(values):
                if isinstance(value, bool):
                    sheet.write_boolean(row, place, value)
                elif _is_sheet_number(value):
                    sheet.write_number(row, place, value)
                elif isinstance(value, date) and value.year > 1900:
                    sheet.write_datetime(row, place, value, moment if isinstance(value, datetime) else day)
                elif value is not None:
                    write_text(row, place, _json(value) if isinstance(value, list | dict) else str(value))


def _is_sheet_number(value: Any) -> bool:
    """A sheet keeps 15 digits, so a longer integer goes in as text."""
    return (
        math.isfinite(value) if isinstance(value, float) else isinstance(value, int | Decimal) and -1e15 < value < 1e15
    )


WRITERS = {".csv": _csv, ".parquet": _copy("parquet"), ".xlsx": _xlsx, ".jsonl": _copy("json")}
