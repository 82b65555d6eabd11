"""What XLS and ODS files say beyond their values."""

import io
from xml.etree import ElementTree

from nearkin.tasks.ingest.readers.sheet_xml import SheetFacts

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def xls_facts(content: bytes, sheet: str) -> SheetFacts | None:
    import xlrd

    try:
        book = xlrd.open_workbook(logfile=io.StringIO(), file_contents=content, formatting_info=True, ragged_rows=True)
        cells = book.sheet_by_name(sheet)
    except Exception:  # xlrd fails in many ways on files whose values can still be read.
        return None
    facts = SheetFacts(merged=[(range(*box[:2]), range(*box[2:])) for box in cells.merged_cells])
    for row in range(cells.nrows):
        if filled := [column for column, value in enumerate(cells.row_values(row)) if value != ""]:
            facts.filled, facts.height = facts.filled + len(filled), row + 1
            facts.width = max(facts.width, filled[-1] + 1)
    return facts


def ods_facts(xml: bytes, sheet: str) -> SheetFacts | None:
    if b"-spanned=" in xml and b"covered-table-cell" not in xml:  # pandas writes spans of the wrong size, and no cover
        return None
    facts, row = SheetFacts(), 0
    [table] = (own for own in ElementTree.fromstring(xml).iter(f"{_TABLE}table") if own.get(f"{_TABLE}name") == sheet)
    for cells in table.iter(f"{_TABLE}table-row"):
        column = 0
        for cell in cells:
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if down * across > 1:
                facts.merged.append((range(row, row + down), range(column, column + across)))
            if len(cell) or any("value" in key for key in cell.attrib):
                facts.filled, facts.height, facts.width = facts.filled + 1, row + 1, max(facts.width, column + 1)
            elif formula := cell.get(f"{_TABLE}formula"):
                facts.uncalculated[column][row] = formula
            column += _count(cell, "columns-repeated")
        row += _count(cells, "rows-repeated")
    return facts


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
