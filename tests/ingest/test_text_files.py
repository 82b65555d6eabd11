import gzip
import random
from datetime import datetime

import pytest

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.common import CommonJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.ingest import ROW
from nearkin.tasks.ingest.readers import delimited
from nearkin.tasks.ratings.data.wide import ingest_wide
from nearkin.tasks.validate import validate

KINDS = {"id": "id", "unit_price": "number", "town": "text"}
CLEAN = 'id,unit_price,town\n007,1234.5,Zürich\n7,2,"Crème, brûlée"\n'
EXPECTED = [["007", "7"], [1234.5, 2], ["Zürich", "Crème, brûlée"]]
SAVED = {
    "clean": CLEAN,
    "semicolons": "id;unit_price;town\n007;1.234,5;Zürich\n7;2;Crème, brûlée\n",
    "tabs": "id\tunit_price\ttown\n007\t1 234,50 €\tZürich\n7\t2,00 €\tCrème, brûlée",
    "currency": CLEAN.replace("1234.5", '"$1,234.50"'),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Prices,,\n\n# by town, 2026\n" + CLEAN,
    "excel's hint": "sep=,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n7", "\n\n   \n,,\n7") + ",,\n\n",
    "headers": CLEAN.replace("id,unit_price,town", " ID ,Unit Price,TOWN "),
    "spaces": 'id, unit_price, town\n007, 1234.5, Zürich \n7, 2, "Crème, brûlée"\n',
    "trailing delimiter": CLEAN.replace("\n", ",\n").replace("town,", "town"),
}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1)


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    assert read(SAVED[way], KINDS) == EXPECTED


@pytest.mark.parametrize("way", SAVED)
def test_the_header_is_found_without_the_jobs_names(read, way):
    assert list(read.table(SAVED[way], {}).columns.values())[:3] == ["VARCHAR", "DOUBLE", "VARCHAR"]


def test_other_columns_are_typed_only_without_loss(read):
    columns = {
        "whole": ("1", "NA", "BIGINT"),
        "number": ("1", "2.5", "DOUBLE"),
        "zip": ("10001", "02134", "VARCHAR"),
        "phone": ("+4420", "+4421", "VARCHAR"),
        "long": ("12345678901234567890", "1", "VARCHAR"),
        "day": ("2026-01-02", "31/01/2026", "DATE"),
        "moment": ("2026-01-02", "2026-01-02 03:04", "TIMESTAMP"),
        "unsure": ("03/04/2026", "04/05/2026", "DATE"),
        "answer": ("yes", "No", "BOOLEAN"),
        "grade": ("F", "F", "VARCHAR"),
        "sex": ("M", "F", "VARCHAR"),
        "country": ("NA", "NA", "VARCHAR"),
        "money": ("$5", "€5", "VARCHAR"),
        "_row": ("5", "6", "BIGINT"),
    }
    text = "\n".join(",".join(row) for row in zip(*((name, a, b) for name, (a, b, _) in columns.items()), strict=True))
    assert read.table(text, {}).columns == {name: of for name, (*_, of) in columns.items()}


@pytest.mark.usefixtures("small_blocks")
def test_late_values_overturn_the_first_rows_formats(read):
    rows = [f"{n},{n},{n},03/04/2026,1.234,," for n in range(3000)]
    text = "\n".join(["id,code,size,day,price,late,flag", *rows, '007,007,1.6,13/04/2026,"1,5",4,true'])
    ids, days, prices = read(text, {"id": "id", "day": "date", "price": "number"})
    assert (ids[7], ids[-1], days[0], prices[0], prices[-1]) == ("7", "007", datetime(2026, 4, 3), 1234, 1.5)
    last = read.db.rows(f"select code, size, late, flag, {ROW} from t where id = '007'")
    assert last == [("007", 1.6, 4, True, 3001)]


@pytest.mark.parametrize(
    ("text", "kind", "key", "setting", "value"),
    [
        ("id;x\na;1.234\nb;12", "number", "decimal", ",", 1234),
        ("id;x\na;1.234\nb;12", "number", "decimal", ".", 1.234),
        ('id,x\na,"1,234"', "number", "decimal", ".", 1234),
        ("id,x\na,03/04/2026", "date", "date_order", "dmy", datetime(2026, 4, 3)),
        ("id,x\na,03/04/2026", "date", "date_order", "mdy", datetime(2026, 3, 4)),
    ],
)
def test_what_is_ambiguous_names_the_key_that_settles_it(read, text, kind, key, setting, value):
    assert f"`{key}: " in read.fault(text, {"x": kind})
    assert read(text, {"x": kind}, **{key: setting})[0][0] == value


def test_dollars_between_commas_have_thousands_separators(read):
    assert read('id,x\na,"$1,200"\nb,$30', {"x": "number"}) == [[1200, 30]]
    assert "`decimal: " in read.fault('id,x\na,"R$5,799"', {"x": "number"})


def test_a_column_of_numbers_may_have_one_measure(read):
    assert read("id,x\na,1.5 kg\nb,2kg\nc,3", {"x": "number"}) == [[1.5, 2, 3]]
    assert '"500 g" (row 4)' in read.fault("id,x\na,1.5 kg\nb,2 kg\nc,500 g", {"x": "number"})
    assert '"500 g" (row 4)' in read.fault("id,x\na,1.5\nb,2\nc,500 g", {"x": "number"})
    assert read("id,x\na,64 GB\nb,32 GB", {"id": "id"}, where="x = '64 GB'") == [["a"]]


def test_a_wide_sheet_without_users_is_refused(read):
    spec = read.spec("Alien,Dune\n9,10\n-1,4\n6,8", missing_value=-1)
    with pytest.raises(JobError, match='"Alien", seems to hold ratings'):
        ingest_wide(read.db, "t", spec)
    assert ingest_wide(read.db, "named", spec, "Alien")[0].rows == 3
    assert ingest_wide(read.db, "counted", read.spec("No,Dune\n1,10\n2,4\n3,8"))[0].rows == 3


def test_the_rest_of_the_file_can_settle_a_decimal_mark(read):
    assert read("id,x\na,1.234", {"x": "number"}) == [[1.234]]
    assert read("x;y\n1.234;0,5", {"x": "number"}) == [[1234]]


@pytest.mark.parametrize("odd", ["€7", "7%", "7,5", "inf"])
def test_a_number_in_another_style_is_a_fault(read, odd):
    assert f'"{odd}" (row 4)' in read.fault(f"id;x\na;$5.5\nb;$6.5\nc;{odd}", {"x": "number"})


def test_a_column_can_be_needed_in_two_kinds(read):
    kinds = {"a": ColumnSpec("x", "number", ""), "b": ColumnSpec("X", "text", ""), "c": ColumnSpec(ROW, "id", "")}
    assert read("x;y\n1,50;a\n\n2;b", kinds) == [[1.5, 2], ["1,50", "2"], ["1", "2"]]


def test_a_category_keeps_its_spelling(read):
    assert read("a,b,c\nyes,1.0,NA\nno,2,1", dict.fromkeys("abc", "text")) == [["yes", "no"], ["1.0", "2"], ["NA", "1"]]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("bad", ["x,1,2", "x,1,", "Source: the shop"])
def test_a_row_of_another_width_is_named(read, bad):
    text = "Title\n\nid,x\n" + "".join(f"{n},1\n" for n in range(3000)) + f'\nq,"1\n"\n{bad}\nz,1'
    fault = read.fault(text, {"id": "id", "x": "number"})
    assert f'1 row that is not in step with the table\'s columns: "{bad}" (row 3006)' in fault
    assert "blank" not in fault


@pytest.mark.parametrize("rest", ["c,plain\n", 'c,"7 inch\nd,plain\n'])
def test_an_open_quote_does_not_swallow_rows(read, rest):
    assert "row 3 opens a quotation mark" in read.fault('id,x\na,fine\nb,"5 inch\n' + rest, {"id": "id"})


def test_a_totals_row_is_not_a_row(read):
    assert '"Total" (row 4)' in read.fault("id,x\na,1\nb,2\nTotal,3", {"id": "id"})
    assert read("id,x\na,1\nb,2\nTotal,3", {"id": "id"}, where="id <> 'Total'") == [["a", "b"]]
    assert read("id,x\nBP,1\nShell,2\nTotal,4", {"id": "id"}) == [["BP", "Shell", "Total"]]


def test_where_sees_typed_columns_and_hides_no_fault(read):
    text = "id;x;ok\na;9,5;yes\nb;10,5;yes\nc;lots;no\nd;?;yes"
    assert read(text, {"id": "id", "x": "number"}, where="x > 10 and ok", missing_value="?") == [["b"], [10.5]]
    assert '"lots" (row 4)' in read.fault(text, {"x": "number"}, where="x > 10", missing_value="?")


@pytest.mark.parametrize("where", ["y > 1", "x >", "true); drop table t; select (1", "id > 'a'::int"])
def test_a_bad_where_lists_the_columns(read, where):
    assert "The columns are id VARCHAR, x BIGINT" in read.fault("id,x\na,1", {"id": "id"}, where=where)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        ("id,x\n", "only a header"),
        ("id,x,X\na,1,2", None),
        ("id,x,x\na,1,2", '"x" heads more than one column (2, 3)'),
        ("id,x\na,1\nb," + "9" * 1_000_001, "row 3 has a cell of more than 1,000,000 bytes"),
        (gzip.compress(CLEAN.encode())[:-20], "cut short"),
        (None, "no such file"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_table(read, content, words):
    if words is None:
        assert read(content, {"x": "number"}) == [[1]]
    else:
        assert words in read.fault(content, {"id": "id", "x": "number"})


def test_a_wide_sheet_keeps_its_headers_and_ids(read):
    table, needs = ingest_wide(
        read.db, "t", read.spec("Ratings\n,007,7,a,A,\n0,1,0,2,3,\n1,0.0,2,,4,", missing_value=0)
    )
    assert [need.column for need in needs[1:]] == ["007", "7", "a", "A"]
    assert [c.to_pylist() for c in table.read(needs)] == [["0", "1"], [1, None], [None, 2], [2, None], [3, 4]]


@pytest.mark.parametrize(("text", "words"), [("u,a,a\nx,1,2", "more than one"), ("u,a,,b\nx,1,2,3", "no header")])
def test_a_wide_sheets_items_need_one_name_each(read, text, words):
    with pytest.raises(JobError, match=words):
        ingest_wide(read.db, "t", read.spec(text))


def test_where_does_not_compare_ambiguous_dates_as_text(read):
    text, keys = "id,day\na,03/04/2026\nb,01/05/2026", {"where": "Day > '2026-02-01'"}
    assert "`date_order: dmy`" in read.fault(text, {"id": "id"}, **keys)
    assert read(text, {"id": "id"}, date_order="mdy", **keys) == [["a"]]


def test_a_title_that_is_a_columns_name_is_not_the_header(read):
    assert read("Price\nid,price\na,1", {"price": "number"}) == [[1]]


CELLS = ["", "NA", "7", "007", "1.5", "1,5", "1.234", "1,234", "$5", "2026-01-02", "2026-01-02 03:04", "03/04/2026"]
CELLS += ["13/04/2026", "04/13/2026", "yes", "no", "F", "x"]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", [*range(20), 245, 579])
def test_where_a_value_stands_changes_no_type(read, seed):
    draw = random.Random(seed)
    common, rare = (draw.choices(CELLS, k=2) for _ in range(2))
    rows = [f"{n};{common[n % 2]};{common[0]}" for n in range(2500)] + [f"{-n};{rare[n - 1]};{rare[0]}" for n in (1, 2)]

    def outcome(lines):
        table = read.table("\n".join(["id;a;b", *lines]), {"id": "id"})
        return table.columns, read.db.rows("select id, a::text, b::text from t order by id")

    assert outcome(rows) == outcome(rows[::-1])


def test_where_finds_its_columns_as_the_rest_of_the_job_does(read):
    assert read("id,In Stock\na,yes\nb,no", {"id": "id"}, where="in_stock") == [["a"]]


@pytest.mark.parametrize(
    ("text", "words"),
    [("u,a\nx,5\ny,-1\nTotal,4", "total of the others"), ("a,u\n1,x\n2,y", "name it as ratings.user")],
)
def test_what_else_a_wide_sheet_may_hold(read, text, words):
    table, needs = ingest_wide(read.db, "t", read.spec(text, missing_value=-1))
    with pytest.raises(JobError, match=words):
        validate(table, needs, CommonJob())


def test_a_row_of_numbers_is_not_taken_for_the_header(read):
    assert "`header_row: 1`" in read.fault("1,5.5\n2,6.5", {})
    assert list(read.table("2025,2026\n2,6", {}, header_row=1).columns) == ["2025", "2026"]
