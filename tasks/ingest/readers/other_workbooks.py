"""The merged cells of XLS and ODS files, and the formulas of the latter that have no value."""

import io
from xml.etree import ElementTree

from nearkin.tasks.ingest.readers.sheet_xml import SheetFacts

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def xls_facts(content: bytes, sheet: str) -> SheetFacts | None:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO())
        return SheetFacts(merged=[(range(*box[:2]), range(*box[2:])) for box in book.sheet_by_name(sheet).merged_cells])
    except Exception:  # xlrd fails in many ways on files whose values can still be read.
        return None


def ods_facts(xml: bytes, sheet: str) -> SheetFacts:
    facts, row = SheetFacts(), 0
    tables = ElementTree.fromstring(xml).iter(f"{_TABLE}table") if b"-spanned=" in xml or b":formula=" in xml else ()
    for cells in (own for t in tables if t.get(f"{_TABLE}name") == sheet for own in t.iter(f"{_TABLE}table-row")):
        column = 0
        for cell in cells:
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if down * across > 1:
                facts.merged.append((range(row, row + down), range(column, column + across)))
            if (formula := cell.get(f"{_TABLE}formula")) and not (len(cell) or any("value" in k for k in cell.attrib)):
                facts.uncalculated[column][row] = formula
            column += _count(cell, "columns-repeated")
        row += _count(cells, "rows-repeated")
    return facts


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
