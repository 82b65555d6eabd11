import json
from datetime import date, datetime

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.database import connect
from nearkin.tasks.ingest import ROW, ingest

KINDS = {"id": "id", "x": "number", "kind": "text", "tags": "any"}
TABLE = pa.table({"ID": [1, 2], "x": [0.5, None], "kind": ["a", "b"], "tags": [["p", "q"], []]})
EXPECTED = [["1", "2"], [0.5, None], ["a", "b"], [["p", "q"], []]]
OBJECTS = {
    "arrow": lambda: TABLE,
    "chunks": lambda: pa.concat_tables([TABLE[:1], TABLE[1:]]),
    "pandas": lambda: TABLE.to_pandas().astype({"kind": "category"}).set_index("ID"),
    "polars": lambda: pl.from_arrow(TABLE).cast({"kind": pl.Categorical}),
    "lazy": lambda: pl.from_arrow(TABLE).lazy(),
    "duckdb": lambda: duckdb.connect().from_arrow(TABLE),
    "dict": TABLE.to_pydict,
    "rows": TABLE.to_pylist,
}


@pytest.mark.parametrize("kind", OBJECTS)
def test_python_tables(read, kind):
    assert read(OBJECTS[kind](), KINDS) == EXPECTED
    assert read.db.cursor().rows("select id from t") == [("1",), ("2",)]


def test_a_python_table_takes_where_and_missing_value(read):
    assert read(TABLE, {"id": "id", "x": "number"}, where="kind = 'a'", missing_value=0.5) == [["1"], [None]]


def test_a_mixed_pandas_column_names_its_odd_value(read):
    assert '"many" (row 3)' in read.fault(pd.DataFrame({"x": [1.234, None, "many"]}), {"x": "number"})


def test_an_object_that_is_no_table(read):
    assert "this int can't be read as a table" in read.fault(5, {})


def test_parquet_json_and_duckdb_files(read, tmp_path):
    pq.write_table(TABLE, tmp_path / "t.parquet")
    with duckdb.connect(tmp_path / "t.db") as db:
        db.from_arrow(TABLE).create("things")
        db.execute("create table others as select 1")
    assert read(None, KINDS, name="t.parquet") == EXPECTED
    assert read(None, KINDS, name="t.db", table="things") == EXPECTED
    assert read("\n\n".join(map(json.dumps, TABLE.to_pylist())), KINDS, name="t.jsonl") == EXPECTED
    assert read(json.dumps(TABLE.to_pylist(), indent=1), KINDS, name="t.json") == EXPECTED
    assert '"others", "things"' in read.fault(None, KINDS, name="t.db")
    assert 'Did you mean "things"?' in read.fault(None, KINDS, name="t.db", table="thing")
    assert "can't be read as Parquet" in read.fault("PAR1 and no more", KINDS)


def test_json_lines_may_differ_in_keys_and_types(read):
    lines = '{"id": 7}\n{"id": "007", "x": 1.234}\n{"id": 12345678901234567890123, "x": "2"}\n'
    expected = [["7", "007", "12345678901234567890123"], [None, 1.234, 2]]
    assert read(lines, {"id": "id", "x": "number"}, name="t.jsonl") == expected
    assert "(row 4)" in read.fault(lines + '{"id": ', {"id": "id"}, name="t.jsonl")


def test_a_glob_joins_files_and_names_each(read, tmp_path):
    read.spec("id,x\na,1", "[1].csv")
    read.spec("Title\nX;ID\n2,5;b", "[2].csv")
    assert read(None, {"id": "id", "x": "number"}, name="[*.csv") == [["a", "b"], [1, 2.5]]
    read.spec("id,x\nc,3\na,4", "[3].csv")
    assert '"a" (rows 2 of [1].csv, 3 of [3].csv)' in read.fault(None, {"id": "id"}, name="*.csv")
    read.spec("id,y\nd,3", "[4].csv")
    assert 'differ in their columns: "x", "y"' in read.fault(None, {"id": "id"}, name="*.csv")
    for number, values in enumerate([[1], [1.5], [None]]):
        pq.write_table(pa.table({"x": values}), tmp_path / f"{number}.parquet")
    assert read(None, {"x": "number"}, name="*.parquet") == [[1, 1.5, None]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_a_workbook_keeps_digits_dates_and_row_numbers(read, tmp_path):
    rows = [[], [None, "Stock"], [None, "id", "x", "day", "y"], [None, 7, 1.23456789012e-7, date(2026, 3, 4), 1.234]]
    rows += [[], [None, "007", "n/a", "31/03/2026", "#DIV/0!"]]
    workbook(tmp_path / "t.xlsx", notes=[["Read me"], ["Soon"]], stock=rows)
    assert read(None, {"id": "id", "x": "number", "day": "date"}, name="t.xlsx") == [
        ["7", "007"],
        [1.23456789012e-7, None],
        [datetime(2026, 3, 4), datetime(2026, 3, 31)],
    ]
    assert '"#DIV/0!" (row 6)' in read.fault(None, {"y": "number"}, name="t.xlsx")
    assert read(None, {"y": "number"}, name="t.xlsx", decimal=",", missing_value="#DIV/0!") == [[1.234, None]]


def test_like_sheets_need_a_name(read, tmp_path):
    workbook(tmp_path / "t.xlsx", May=[["id", "x"], ["a", 1]], June=[["id", "x"], ["b", 2]])
    assert '`sheet:` beside its path in the job. Its sheets are "May"' in read.fault(None, {"id": "id"}, name="t.xlsx")
    assert read(None, {"id": "id"}, name="t.xlsx", sheet="june") == [["b"]]


def test_batches_keep_order_while_other_queries_run(read):
    needs = [ColumnSpec("x", "number", ""), ColumnSpec(ROW, "id", "")]
    with connect() as db:
        table = ingest(db, "t", read.spec(pa.table({"x": range(300_000)}), where="x % 3 > 0"), needs)
        seen = []
        for x, _ in table.batches(needs, 70_000):
            db.execute("create or replace table other as select count(*) from t")
            seen.append(x.to_pylist())
    assert list(map(len, seen)) == [70_000, 70_000, 60_000]
    assert [x for batch in seen for x in batch] == [x for x in range(300_000) if x % 3]
