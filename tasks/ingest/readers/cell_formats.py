"""Two formats make a workbook show other digits than it stores: 0.12 as 12%, and 2134 as 02134.

fastexcel gives no formats, and openpyxl refuses many workbooks that Excel opens, so they are looked up here.
"""

import io
import re
import zipfile
from collections import defaultdict
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol

_BUILT_IN = {"9": "0%", "10": "0.00%"}


def find_formats(content: bytes, sheet: str) -> dict[int, dict[int, str]]:
    """By column and then row, from 0: `%`, or the zeros that a cell is padded to."""
    found: dict[int, dict[int, str]] = defaultdict(dict)
    if not content.startswith(b"PK"):
        return found
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        styles = _styles(parts) if "xl/styles.xml" in parts.namelist() else {}
        if styles:
            cell = rb'<(?:\w+:)?c(?=[^>]*\ss="(%b)")\s[^>]*?\br="(\w+)"' % b"|".join(styles)
            for style, address in re.findall(cell, parts.read(_part_of(parts, sheet))):
                row, column = xl_cell_to_rowcol(address.decode())
                found[column][row] = styles[style]
    return found


def _styles(parts: zipfile.ZipFile) -> dict[bytes, str]:
    root, styles = ElementTree.fromstring(parts.read("xl/styles.xml")), {}
    codes = _BUILT_IN | {each.get("numFmtId"): each.get("formatCode", "") for each in root.findall("{*}numFmts/*")}
    for number, style in enumerate(root.findall("{*}cellXfs/*")):
        # Without its literal text and its spacers.
        code = re.sub(r'"[^"]*"|[\\_*].', "", codes.get(style.get("numFmtId", ""), ""))
        if "%" in code or re.fullmatch("000+", code):
            styles[b"%d" % number] = "%" if "%" in code else code
    return styles


def _part_of(parts: zipfile.ZipFile, sheet: str) -> str:
    book, links = (
        ElementTree.fromstring(parts.read(f"xl/{name}")) for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    [keys] = [each.attrib for each in book.findall("{*}sheets/*") if each.get("name") == sheet]
    [link] = [value for key, value in keys.items() if key.endswith("}id")]
    [target] = [each.attrib["Target"] for each in links if each.get("Id") == link]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def as_shown(number: float, code: str) -> str:
    """As the sheet would be saved as CSV, but with no digit rounded away."""
    return f"{number * 100:.15g}%" if code == "%" else f"{number:.15g}".zfill(len(code))
