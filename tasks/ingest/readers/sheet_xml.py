"""What a sheet's XML says beyond its values: formats, merged cells, formulas and how far the cells reach.

fastexcel gives none of these, and openpyxl refuses many workbooks that Excel opens.
"""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from xml.etree import ElementTree
from xml.parsers import expat

from xlsxwriter.utility import xl_cell_to_rowcol

_BUILT_IN = {"9": "0%", "10": "0.00%", "45": "mm:ss", "46": "[h]:mm:ss", "47": "mm:ss.0"}
_BUILT_IN |= dict.fromkeys(("18", "19", "20", "21"), "h:mm")
_DIGITS = "0123456789"
Cells = dict[int, dict[int, str]]


@dataclass
class SheetFacts:
    """Rows and columns count from 0, and `Cells` go by column and then row."""

    shown: Cells = field(default_factory=lambda: defaultdict(dict))
    """The numbers that the sheet shows in other digits than it stores: 0.12 as 12%, 2134 as 02134, 0.5 as 12:00:00."""
    uncalculated: Cells = field(default_factory=lambda: defaultdict(dict))
    """The formulas that have no saved value."""
    merged: list[tuple[range, range]] = field(default_factory=list)
    """The rows and the columns of each merged range."""
    filled: int = 0
    lowest: tuple[int, int] = (0, 0)
    """The row and the column of a filled cell in the last row."""
    rightmost: tuple[int, int] = (0, 0)
    """The column and the row of a filled cell in the last column."""


def read_facts(parts: zipfile.ZipFile, sheet: str) -> SheetFacts:
    book = ElementTree.fromstring(parts.read("xl/workbook.xml"))
    scan = _Scan(_styles(parts) if "xl/styles.xml" in parts.namelist() else {})
    with parts.open(_part_of(parts, book, sheet)) as content:
        scan.parser.ParseFile(content)
    scan.end_cell()
    # XlsxWriter saves 0 for every formula, and asks the program that opens the file to work them out.
    if not scan.has_results and any(calc.get("fullCalcOnLoad") in ("1", "true") for calc in book.findall("{*}calcPr")):
        for column, formulas in scan.zeros.items():
            scan.facts.uncalculated[column] |= formulas
    return scan.facts


@cache
def _column_number(letters: str) -> int:
    return int(xl_cell_to_rowcol(letters + "1")[1])


class _Scan:
    """One pass over the cells. Only those with a formula or a telling format have their text read."""

    def __init__(self, styles: dict[str, str]) -> None:
        self.facts, self.styles = SheetFacts(), styles
        self.zeros: Cells = defaultdict(dict)
        self.has_results = False
        self.row = self.column = -1
        self.cell: dict[str, str] = {}
        self.texts: dict[str, list[str]] = {}
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start

    def _start(self, name: str, keys: dict[str, str]) -> None:
        if ":" in name:
            name = name.partition(":")[2]
        if name in ("c", "row") and self.texts:
            self.end_cell()
        if name == "c":
            self.cell = keys
            self.column = _column_number(keys["r"].rstrip(_DIGITS)) if "r" in keys else self.column + 1
        elif name in ("v", "is"):
            facts = self.facts
            facts.filled += 1
            if self.row > facts.lowest[0]:
                facts.lowest = self.row, self.column
            if self.column > facts.rightmost[0]:
                facts.rightmost = self.column, self.row
            if self.texts or self.cell.get("s") in self.styles:
                self._listen(name)
        elif name == "f" and self.cell:
            self._listen(name)
        elif name == "row":
            self.row, self.column = int(keys.get("r", self.row + 2)) - 1, -1
        elif name == "mergeCell" and ":" in keys.get("ref", ""):
            (top, left), (bottom, right) = map(xl_cell_to_rowcol, keys["ref"].split(":"))
            self.facts.merged.append((range(top, bottom + 1), range(left, right + 1)))

    def _listen(self, name: str) -> None:
        self.parser.CharacterDataHandler = self.texts.setdefault(name, []).append
        self.parser.EndElementHandler = self._stop_listening

    def _stop_listening(self, name: str) -> None:
        self.parser.CharacterDataHandler = self.parser.EndElementHandler = None
        if name.endswith("sheetData"):
            self.cell = {}

    def end_cell(self) -> None:
        texts = {name: "".join(pieces).strip() for name, pieces in self.texts.items()}
        value, is_number = texts.get("v", ""), self.cell.get("t", "n") == "n"
        self.texts = {}
        if "f" in texts and "is" not in texts:
            # A formula may well give an empty text.
            if not value and (is_number or "v" not in texts):
                self.facts.uncalculated[self.column][self.row] = f"={texts['f']}"
            elif value == "0":
                self.zeros[self.column][self.row] = f"={texts['f']}"
            else:
                self.has_results = True
        code = self.styles.get(self.cell.get("s", ""))
        if code and value and is_number and (text := _as_shown(float(value), code)):
            self.facts.shown[self.column][self.row] = text


def _styles(parts: zipfile.ZipFile) -> dict[str, str]:
    """For each style that changes the digits: `%`, `elapsed`, `time`, or the zeros that a number is padded to."""
    root, styles = ElementTree.fromstring(parts.read("xl/styles.xml")), {}
    codes = _BUILT_IN | {each.get("numFmtId"): each.get("formatCode", "") for each in root.findall("{*}numFmts/*")}
    for number, style in enumerate(root.findall("{*}cellXfs/*")):
        # Without its literal text, its spacers, its colour and its locale.
        code = re.sub(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', "", codes.get(style.get("numFmtId", ""), "").lower())
        if "%" in code or re.fullmatch("000+", code):
            styles[str(number)] = "%" if "%" in code else code
        elif re.search("[hs]", code) and not re.search("[dy]", code):
            styles[str(number)] = "elapsed" if "[" in code else "time"
    return styles


def _part_of(parts: zipfile.ZipFile, book: ElementTree.Element, sheet: str) -> str:
    links = ElementTree.fromstring(parts.read("xl/_rels/workbook.xml.rels"))
    [keys] = [each.attrib for each in book.findall("{*}sheets/*") if each.get("name") == sheet]
    [link] = [value for key, value in keys.items() if key.endswith("}id")]
    [target] = [each.attrib["Target"] for each in links if each.get("Id") == link]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _as_shown(number: float, code: str) -> str | None:
    """As the sheet would be saved as CSV, but with no digit rounded away. A date that shows only its time stays one."""
    if code not in ("elapsed", "time"):
        return f"{number * 100:.15g}%" if code == "%" else f"{number:.15g}".zfill(len(code))
    if code == "time" and number > 366:
        return None
    minutes, milliseconds = divmod(round(abs(number) * 86_400_000), 60_000)
    return f"{'-' * (number < 0)}{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}".removesuffix(".000")
