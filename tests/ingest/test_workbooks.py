"""What a workbook holds besides plain values."""

import re
import zipfile
from datetime import time, timedelta

import openpyxl
import pytest
import xlsxwriter
import xlwt

from nearkin.schemas.job.inputs import Input
from nearkin.tasks.ingest import same_table
from nearkin.tasks.ingest.readers import sheet_xml


def saved(tmp_path, rows, merged=(), **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    for address, value in cells.items():
        book.active[address] = value
    book.save(tmp_path / "t.xlsx")


def test_a_merged_value_belongs_to_every_cell(read, tmp_path):
    rows = [[None, "Stock"], [None, "id", "brand", "w", "h"], [None, "a", "Sony", 1.5, 2], [None, "b", None, 3]]
    saved(tmp_path, [*rows, [None, "c", None, 4, 5], [None, "d", None, 6, 7]], ["B1:E1", "C3:C5", "D4:E4"])
    assert read(None, {"brand": "text", "h": "number"}, name="t.xlsx") == [["Sony"] * 3 + [None], [2, 3, 5, 7]]


def test_a_header_of_two_rows(read, tmp_path):
    saved(tmp_path, [["id", "Size"], [None, "w", "h"], ["a", 1, 2]], ["A1:A2", "B1:C1"])
    assert list(read.table(None, {}, name="t.xlsx").columns) == ["id", "w", "h"]


@pytest.mark.parametrize("writer", ["openpyxl", "xlsxwriter"])
def test_formulas_that_were_never_worked_out(read, tmp_path, writer):
    rows = [["id", "net", "gross"], ["a", 1, "=B2*2"], ["b", 2, "=B3*2"]]
    saved(tmp_path, rows)
    if writer == "xlsxwriter":
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    fault = read.fault(None, {"gross": "number"}, name="t.xlsx")
    assert '"=B2*2" (row 2)' in fault
    assert "save it again" in fault
    assert read(None, {"net": "number"}, name="t.xlsx") == [[1, 2]]
    assert read.db.rows("select gross from t") == [(None,), (None,)]


def test_a_formula_may_give_zero(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write_formula("A2", "=1-1", value=0)
        sheet.write_formula("A3", "=1+1", value=2)
    assert read(None, {"x": "number"}, name="t.xlsx") == [[0, 2]]


def test_durations_and_times_of_day(read, tmp_path):
    saved(tmp_path, [["takes", "opens"], [timedelta(minutes=30), time(9, 30)], [timedelta(hours=26), time(21)]])
    kinds = {"takes": "number", "opens": "endpoint"}
    assert read(None, kinds, name="t.xlsx") == [[1800, 93_600], [time(9, 30), time(21)]]


@pytest.mark.parametrize(
    "rules",
    [
        [],
        [(r' r="\w+"', "")],
        [(r"<(/?)(?=\w)", r"<\1x:"), ("xmlns=", "xmlns:x=")],
        [('"', "'"), ("><(?!/[vtf])", ">\n <")],
    ],
    ids=["as it is", "no addresses", "prefixes", "indents"],
)
def test_any_spelling_of_a_sheets_xml(read, tmp_path, monkeypatch, rules):
    monkeypatch.setattr(sheet_xml, "_BLOCK_BYTES", 300)
    saved(tmp_path, [["takes", "sum", "brand"], [timedelta(hours=26), "=1<2", "Sony"], [timedelta(0), 2]], ["C2:C3"])
    with zipfile.ZipFile(tmp_path / "t.xlsx") as old, zipfile.ZipFile(tmp_path / "u.xlsx", "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode()
            for rule in rules if "sheet1" in name else ():
                xml = re.sub(*rule, xml)
            new.writestr(name, xml)
    assert read(None, {"takes": "number", "brand": "text"}, name="u.xlsx") == [[93_600, 0], ["Sony", "Sony"]]
    assert '"=1<2" (row 2)' in read.fault(None, {"sum": "number"}, name="u.xlsx")


def test_merged_and_blank_cells_in_an_xls_file(read, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for row, id in enumerate(["id", "a", "b", "c"], 1):
        sheet.write(row, 1, id)
    sheet.write(1, 2, "x")
    sheet.write_merge(2, 3, 2, 2, "Sony")
    book.save(tmp_path / "t.xls")
    assert read(None, {"x": "text"}, name="t.xls") == [["Sony", "Sony", None]]
    sheet.write(19_999, 255, " ")
    book.save(tmp_path / "t.xls")
    assert "IV20000" in read.fault(None, {}, name="t.xls")


def ods_cell(text, keys=""):
    return f'<table:table-cell office:value-type="string" {keys}><text:p>{text}</text:p></table:table-cell>'


def saved_as_ods(tmp_path, empty_rows, rows):
    table = f'<table:table-row table:number-rows-repeated="{empty_rows}"><table:table-cell/></table:table-row>'
    table += "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{s}="urn:oasis:names:tc:opendocument:xmlns:{s}:1.0"' for s in ("office", "table", "text"))
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<table:table table:name="S">{table}</table:table>'
        book.writestr("content.xml", f"<office:spreadsheet {spaces}>{sheet}</office:spreadsheet>")


def test_merged_cells_formulas_and_a_far_cell_in_an_ods_file(read, tmp_path):
    rows = ["".join(map(ods_cell, ["id", "x", "y"])), ods_cell("a") + ods_cell("Sony", 'table:number-rows-spanned="2"')]
    rows += [ods_cell("b") + '<table:covered-table-cell/><table:table-cell table:formula="of:=1+1"/>', ods_cell("c")]
    saved_as_ods(tmp_path, 2, rows)
    assert read(None, {"x": "text"}, name="t.ods") == [["Sony", "Sony", None]]
    assert '"of:=1+1" (row 5)' in read.fault(None, {"y": "number"}, name="t.ods")
    saved_as_ods(tmp_path, 2, [*rows[:2], ods_cell("b") + "<table:table-cell/>"])  # as pandas merges
    assert "merged" in read.fault(None, {"x": "text"}, name="t.ods")
    saved_as_ods(tmp_path, 99_999, ['<table:table-cell table:number-columns-repeated="701"/>' + ods_cell(" ")])
    assert "ZZ100000" in read.fault(None, {}, name="t.ods")


def test_a_far_cell(read, tmp_path):
    saved(tmp_path, [["id", "x"], ["a", 1]], XFD1048576=" ")
    assert "XFD1048576" in read.fault(None, {"x": "number"}, name="t.xlsx")
    saved(tmp_path, [["id", "x"], ["a", 1]], BZ2000=" ")
    assert list(read.table(None, {}, name="t.xlsx").columns) == ["id", "x"]


def test_a_sheet_is_the_same_with_and_without_its_name(tmp_path):
    book = openpyxl.Workbook()
    for name, header in {"stock": ["id", "price"], "wishes": ["id", "budget"]}.items():
        sheet = book.create_sheet(name)
        sheet.append(header)
        sheet.append(["a", 1])
    book.save(path := tmp_path / "t.xlsx")
    named = Input(path=str(path), sheet="Stock")
    assert same_table(Input(path=str(path)), named, ["price"], ["price"])
    assert not same_table(Input(path=str(path)), named, ["budget"], ["price"])
