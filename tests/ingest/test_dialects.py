"""Quoting, delimiters, headers and encodings of text files."""

import csv
import io
import random
import re

import pytest

import nearkin
from nearkin.tasks.ingest import NoHeader
from nearkin.tasks.ingest.readers import delimited, text

KINDS = {"id": "id", "x": "text"}
PIECES = ["plain", '12"', '"Blue" harbour', "a,b", "a\tb", "two\nlines", 'say "hi" now', r"C:\data", "é"]


@pytest.fixture(params=[1, 2**22], ids=["small blocks", "one block"])
def blocks(request, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", request.param)


@pytest.mark.usefixtures("blocks")
@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize(
    "style",
    [
        {},
        {"quoting": csv.QUOTE_ALL},
        {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"},
        {"quoting": csv.QUOTE_NONE, "escapechar": "\\"},
    ],
    ids=["doubled", "all doubled", "backslash", "escapes alone"],
)
def test_what_python_writes_is_read_back(read, delimiter, style):
    cells = ["early"] * 1500 + random.Random(0).choices(PIECES, k=1500)
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, **style).writerows([("id", "x"), *enumerate(cells)])
    assert read(file.getvalue(), KINDS)[1] == cells


@pytest.mark.usefixtures("blocks")
def test_a_tsv_with_no_quoting_keeps_its_marks_and_rows(read):
    cells = ['"Whole"', *["early"] * 2000, '"Blue" harbour', '"Night train', "Quiet", 'The big 12"']
    assert read("id\tx\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells)), KINDS)[1] == cells


def test_a_tsv_quotes_its_cells_only_if_it_does_so_throughout(read):
    cells = ['"Heroes"', '"Low"', '12" mix']
    rows = "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))
    assert read("id\tx\n" + rows, KINDS)[1] == cells
    assert read('"id"\t"x"\n' + rows, KINDS)[1] == ["Heroes", "Low", '12" mix']


def test_two_readings_with_different_rows_need_the_key(read):
    content = 'id\tx\na\t"Night train\nb\tQuiet\nc\tThe big 12"\n'
    assert "1 with `quoting: doubled` and 3 with `quoting: none`" in read.fault(content, KINDS)
    assert read(content, KINDS, quoting="none")[0] == ["a", "b", "c"]
    assert read(content, KINDS, quoting="doubled")[0] == ["a"]


def test_a_mark_that_was_not_doubled_is_not_dropped(read):
    assert "row 3 opens a quotation mark" in read.fault('"id","x"\n"a","b"\n"c","a "big" hat"\n', KINDS)
    assert read('id,x\na,12" disc\nb,"c, d" \nc,"C:\\"', KINDS)[1] == ['12" disc', "c, d", "C:\\"]


def test_a_databases_dump(read):
    cells = [r"\N", '"Blue" hat', r"two\nlines", "a\\\tb", r"C:\\temp"]
    content = "id\tx\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))
    assert read(content, KINDS)[1] == [None, '"Blue" hat', "two\nlines", "a\tb", r"C:\temp"]
    assert read("id\tx\na\t\\N\nb\tN", KINDS)[1] == [None, "N"]


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ("id\tx\na\ttwo\\nlines\nb\tC:\\\\temp", ["two\nlines", r"C:\temp"]),
        ('id,x\na,"two\\\nlines"', ["two\nlines"]),
        ('id,x\na,"C:\\\\temp"\nb,\\N', [r"C:\temp", None]),
        ("id,x\na,C:\\\nb,D:\\", ["C:\\", "D:\\"]),
        ("id,x\na,b\nc,D:\\", ["b", "D:\\"]),
        ("id|x\na|two\\nlines\nb|\\N", ["two\nlines", None]),
        ("id\tx\na\tC:\\new\\table", [r"C:\new\table"]),
        ('id\tx\na\t{"k": "a\\n\\"b\\""}', [r'{"k": "a\n\"b\""}']),
        ("id\tx\na\tdata\\new\\images\nb\t\\N", [r"data\new\images", None]),
        ('"id","x"\n"a","""C:\\\\temp"""', [r'"C:\\temp"']),
        ("id\tx\na\t\\theta + \\alpha", [r"\theta + \alpha"]),
    ],
)
def test_backslashes_are_a_dumps_only_if_all_can_be(read, content, cells):
    assert read(content, KINDS)[1] == cells


@pytest.mark.parametrize("style", [{}, {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"}])
def test_single_quotes(read, style):
    cells, file = [*PIECES, "it's"], io.StringIO()
    csv.writer(file, quotechar="'", **style).writerows([("id", "x"), *enumerate(cells)])
    assert read(file.getvalue(), KINDS, quote="'")[1] == cells


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ("'id','x'\n'a','red'\n'b','5\" disc'", ["red", '5" disc']),
        ("id,x\na,'red, dark'\nb,'it''s'\nc,blue", ["red, dark", "it's", "blue"]),
        ("id,x\na,'Heroes'\nb,Low", ["'Heroes'", "Low"]),
        ("id,x\na,'Til Tuesday\nb,Singin'", ["'Til Tuesday", "Singin'"]),
        ('id,x\n="a",="02134"\nb,"=""007"""\nc,=A1', ["02134", "007", "=A1"]),
    ],
)
def test_marks_round_a_cell_are_told_from_its_text(read, content, cells):
    assert read(content, KINDS)[1] == cells


def test_backslashes_in_pairs_between_quotes_need_the_key(read):
    content = 'id,x\n1,"C:\\\\temp"\n2,"plain"'
    assert "`quoting: backslash`" in read.fault(content, KINDS)
    assert read(content, KINDS, quoting="backslash")[1] == [r"C:\temp", "plain"]
    assert read(content, KINDS, quoting="doubled")[1] == [r"C:\\temp", "plain"]


def test_a_header_that_could_be_a_row_is_named(read, caplog):
    for content in ("firstName,Film\nbob,alien", "ort,land\nRom,Italien", "Frage\nWer da?", "Art\n" + "Hund\n" * 5):
        read.table(content, {})
    assert not caplog.text
    read.table("alice,dune\nbob,alien", {})
    assert 'row 1 ("alice", "dune") is taken as the header' in caplog.text


@pytest.mark.parametrize(
    ("delimiter", "given"),
    [*((mark, None) for mark in ("::", "||", "|~|", "^|^", ":::")), *((mark, mark) for mark in ("§", "<SEP>"))],
)
def test_a_delimiter_of_several_characters(read, delimiter, given):
    content = 'id_x\na_One: two|three\nb_"c_d"'.replace("_", delimiter)
    assert read(content, KINDS, delimiter=given) == [["a", "b"], ["One: two|three", f"c{delimiter}d"]]


@pytest.mark.parametrize(
    "rows",
    [
        ["AX,B01,5.0", "AY,B02,3.0", "AZ,B01,4.0"],
        ["1::10::5", "1::20::3", "2::10::4"],
        ["1 10 5", "1 20 3", "2 10 4"],
        ["u1\ti1\tview", "u2\ti2\tbuy", "u3\ti1\tbuy"],
        ["Ann,Dune,5", "Bob,Alien,3", "Cy,Dune,4"],
    ],
)
def test_a_file_with_no_header(read, rows):
    with pytest.raises(NoHeader) as error:
        read.table("\n".join(rows), {})
    assert error.value.keys == {"header": ["column_1", "column_2", "column_3"]}
    table = read.table("\n".join(rows), {}, header=["a", "b", "c"])
    assert (table.rows, table.place(1), list(table.columns)) == (3, "row 1", ["a", "b", "c"])
    assert "`header` names 2" in read.fault("\n".join(rows), {}, header=["a", "b"])


@pytest.mark.parametrize("header", ["country,2019,2020", "user,1,2", "name,q1,q2", "user,3,1", "who,101,7", ",5,3"])
def test_a_header_may_hold_numbers(read, header):
    assert read.table(f"{header}\nAnn,2,3\nBob,1,4", {}).rows == 2


@pytest.mark.parametrize("above", ["Details,,Values", "Author,Ann,\nRows,2,"])
def test_a_narrow_tables_header_is_not_the_row_above_it(read, above):
    assert list(read.table(f"{above}\nuser,item,rating\n1,7,3\n2,7,4", {}).columns) == ["user", "item", "rating"]


def test_a_row_with_only_its_name_is_no_part_of_the_header(read):
    assert read.table(",A,B,\nann,1,2,\nbob,,,\ncy,3,4,", {}).rows == 3


def test_row_names_as_r_writes_them(read):
    assert read('"mpg" "x"\n"Fiat 128" 32.4 "a b"', {"column_1": "id", "x": "text"}) == [["Fiat 128"], ["a b"]]
    assert "not in step" in read.fault("id\tx\na\tb\tc", KINDS)


def test_a_line_under_the_header_is_no_row(read):
    assert read("id,x\n--,----\na,red\nb,blue", KINDS)[0] == ["a", "b"]


def test_files_that_were_joined_with_their_headers(read):
    assert 'the header again: "id" (row 3)' in read.fault("id,x\na,red\nid,x\nb,blue", KINDS)


def test_a_call_that_guesses_its_job_warns_once(tmp_path, caplog):
    (tmp_path / "t.csv").write_text("id,mass\n,kg\n" + "".join(f"r{row},{row * row}\n" for row in range(9)))
    nearkin.neighbours(tmp_path / "t.csv")
    assert caplog.text.count("holds units") == 1


def test_a_row_of_units_belongs_to_the_header(read, caplog):
    assert read("id,mass,age\n,kg,-\na,1.5,3\nb,2,4", {"id": "id", "mass": "number"}) == [["a", "b"], [1.5, 2]]
    assert 'row 2 holds units ("kg", "-")' in caplog.text
    assert read("id,mass\ntext,kg\na,1.5\nb,2", {"mass": "number"}) == [[1.5, 2]]
    assert '"heavy" (row 2)' in read.fault("id,mass\na,heavy\nb,2\nc,3", {"mass": "number"})


@pytest.mark.parametrize(
    ("encoding", "cells"),
    [
        ("cp1252", ["Zürich", "crème brûlée", "£5", "it´s"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1251", ["Москва", "Казань", "Омск"]),
        ("utf-16-le", ["Zürich", "Омск"]),
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 3000])
def test_an_encoding_is_found_wherever_it_first_shows(read, monkeypatch, encoding, cells, plain_rows):
    monkeypatch.setattr(delimited, "HEAD_BYTES", 100)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1)
    cells = ["plain"] * plain_rows + cells
    content = "id,x\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))
    table = read.table(content.encode(encoding), KINDS)
    assert (table.read(read.needs)[1].to_pylist(), table.guessed) == (cells, {"encoding": encoding})


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_one_bad_byte_is_named_by_its_row(read, encoding):
    content = "id,x\na,Zürich\nb,Köln\nc,caf".encode() + b"\xe9\n"
    assert "(row 4)" in read.fault(content, {"id": "id"}, encoding=encoding)
    lines = '{"x": "Köln"}\n{"x": ["caf'.encode() + b'\xe9"]}\n'
    assert "(row 2)" in read.fault(lines, {}, name="t.jsonl", encoding=encoding)


def test_one_bad_byte_among_short_japanese_words(read):
    assert "(row 4)" in read.fault("id,x\na,東京都\nb,大阪府\nc,caf".encode() + b"\xe9\n", KINDS)


def test_a_row_of_utf8_in_a_windows_file_is_garbled(read):
    content = "id,x\na,Zürich\nb,crème brûlée\n".encode("cp1252") + "c,Köln".encode()
    assert re.search(r'garbled if the file is read as cp125\d: "K..ln" \(row 4\)', read.fault(content, KINDS))


def test_text_in_the_macs_encoding_is_not_taken_for_another(read):
    content = "id,x\na,Genève\nb,Besançon\nc,Zürich".encode("mac_roman")
    assert "garbled" in read.fault(content, KINDS)
    assert read(content, KINDS, encoding="mac_roman")[1] == ["Genève", "Besançon", "Zürich"]


def test_a_line_without_end_is_refused_before_it_is_read(read, monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE_BYTES", 2**20)
    assert "row 3 has a cell of more than" in read.fault("id,x\na,b\nc," + "d" * 2**23, KINDS)
