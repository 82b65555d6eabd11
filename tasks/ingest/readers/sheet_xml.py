"""What a sheet's XML says beyond its values: formats, merged cells, formulas and how far the cells reach.

fastexcel gives none of these, and openpyxl refuses many workbooks that Excel opens. Regular expressions pick out the
few cells that matter, since a parser that visits every cell takes longer than reading the values does.
"""

import html
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

_BUILT_IN = {"9": "0%", "10": "0.00%", "45": "mm:ss", "46": "[h]:mm:ss", "47": "mm:ss.0"}
_BUILT_IN |= dict.fromkeys(("18", "19", "20", "21"), "h:mm")
_BLOCK_BYTES = 2**23
_FILLED = re.compile(r'<c r="([A-Z]+)\d+"[^>]*+><[vfi]')
_LAST_FILLED = re.compile(r'(?s).*<c r="[A-Z]+(\d+)"[^>]*+><[vfi]')
_MERGED = re.compile(r"<mergeCell [^>]*?ref=.(\w+):(\w+)")
_KEY, _ELEMENT = re.compile(r'(\w+)="([^"]*)"'), re.compile(r"<(f|v|is)\b[^>]*>([^<]*)")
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
    height: int = 0
    width: int = 0
    zeros: Cells = field(default_factory=lambda: defaultdict(dict))
    has_results: bool = False
    """The formulas that give 0, and whether any gives something else."""


def read_facts(parts: zipfile.ZipFile, sheet: str) -> SheetFacts:
    book = ElementTree.fromstring(parts.read("xl/workbook.xml"))
    styles = _styles(parts) if "xl/styles.xml" in parts.namelist() else {}
    # A cell that has one of those styles, or a formula.
    telling = rf"""(?s)<c r="(\w+)"([^>]*? s="(?:{"|".join(styles)})"[^>]*+(?<!/)|[^>]*+(?=><f))>(.*?)</c>"""
    facts = SheetFacts()
    with parts.open(_part_of(parts, book, sheet)) as content:
        for xml in _blocks(content):
            if (letters := _FILLED.findall(xml)) and (last := _LAST_FILLED.match(xml)):
                facts.filled, facts.height = facts.filled + len(letters), max(facts.height, int(last[1]))
                facts.width = max(facts.width, *(xl_cell_to_rowcol(f"{own}1")[1] + 1 for own in set(letters)))
            for corners in _MERGED.findall(xml):
                (top, left), (bottom, right) = map(xl_cell_to_rowcol, corners)
                facts.merged.append((range(top, bottom + 1), range(left, right + 1)))
            for address, keys, inside in re.findall(telling, xml) if styles or "<f" in xml else ():
                _note(facts, address, dict(_KEY.findall(keys)), dict(_ELEMENT.findall(inside)), styles)
    # XlsxWriter saves 0 for every formula, and asks the program that opens the file to work them out.
    if not facts.has_results and any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.findall("{*}calcPr")):
        for column, formulas in facts.zeros.items():
            facts.uncalculated[column] |= formulas
    return facts


def _note(facts: SheetFacts, address: str, keys: dict[str, str], texts: dict[str, str], styles: dict[str, str]) -> None:
    """`keys` are a cell's attributes, and `texts` those of its formula `f`, its value `v` and its inline text `is`."""
    row, column = xl_cell_to_rowcol(address)
    value, is_number = texts.get("v", "").strip(), keys.get("t", "n") == "n"
    if "f" in texts and "is" not in texts:
        # A formula may well give an empty text.
        is_unsaved = not value and (is_number or "v" not in texts)
        facts.has_results |= not is_unsaved and value != "0"
        if is_unsaved or not facts.has_results:
            (facts.uncalculated if is_unsaved else facts.zeros)[column][row] = f"={html.unescape(texts['f'])}"
    if (code := styles.get(keys.get("s", ""))) and value and is_number and (text := _as_shown(float(value), code)):
        facts.shown[column][row] = text


def _blocks(content: IO[bytes]) -> Iterator[str]:
    """The XML in blocks of whole rows, as Excel writes it: no prefixes or indents, and each cell's address first."""
    rest, row, column = b"", -1, -1

    def addressed(tag: re.Match[str]) -> str:
        nonlocal row, column
        keys = tag[2].replace("'", '"')
        given = "".join(re.findall(r'\sr="(\w+)"', keys))
        if tag[1] == "row":
            row, column = int(given or row + 2) - 1, -1
            return tag[0]
        row, column = xl_cell_to_rowcol(given) if given else (row, column + 1)
        return f'<c r="{xl_rowcol_to_cell(row, column)}"{keys}'

    while block := rest + (more := content.read(_BLOCK_BYTES)):
        rows, end, rest = block.rpartition(b"row>") if more else (block, b"", b"")
        xml = (rows + end).decode(errors="replace")
        if re.search(r'<c\b((?<!><c)|(?! r="))', xml) or ":row" in xml or ":mergeCell" in xml:
            xml = re.sub(r"<(row|c)\b([^>]*)", addressed, re.sub(r"\s*(</?)(?:\w+:)?", r"\1", xml))
        yield xml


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
