"""The key `sql` on an input."""

import http.server
import json
import math
import threading

import pyarrow as pa
import pytest

from nearkin.cli import main
from nearkin.tasks.common.database import connect

SALES = "sku,Product Name,sales,colour\n007,Hat,1,red\n008,Hat,100,blue\n010,Cap,0,red\n"


def test_the_query_comes_before_where_and_validation(read):
    query = 'select sku, "Product Name" as product_name, ln(sales) as fame from input where sales > 0; -- best'
    kinds = {"sku": "id", "product_name": "text", "fame": "number"}
    assert read(SALES, kinds, sql=query, where="fame > 1") == [["008"], ["Hat"], [math.log(100)]]


def test_the_query_may_group_rows_and_give_a_name_another_type(read):
    query = 'select "Product Name" as id, list(colour) as colours, count(*) as colour from input group by 1'
    rows = read(SALES, {"id": "id", "colours": "list", "colour": "number"}, sql=query)
    assert sorted(zip(*rows, strict=True)) == [("Cap", ["red"], 1), ("Hat", ["red", "blue"], 2)]


def test_a_table_in_memory_and_a_pivot(read):
    table = pa.table({"id": [1, 1, 2], "key": ["w", "h", "w"], "value": [3.0, 4.0, 5.0]})
    query = "pivot input on key in ('w', 'h') using max(value) order by id"
    assert read(table, {"id": "id", "w": "number", "h": "number"}, sql=query) == [["1", "2"], [3, 5], [4, None]]


def test_placeholders_are_blank_before_the_query_and_not_after(read):
    query = "select sales - 1 as x from input"
    assert read(SALES, {"x": "number"}, sql=query, missing_value=0) == [[0, 99, None]]


def test_faults_of_the_querys_rows_say_so(read):
    fault = read.fault(SALES, {"id": "id"}, sql="select colour as id from input")
    assert fault.startswith('t.csv after `sql`: column "id" has 2 values that are repeated: "red" (rows 1, 3).')


def test_a_broken_row_is_reported_or_set_aside_although_the_query_would_hide_it(read):
    text, query = SALES + "011,Scarf\n", "select count(*) as n from input"
    assert '"011,Scarf" (row 5)' in read.fault(text, {"n": "number"}, sql=query)
    assert read(text, {"n": "number"}, sql=query, job={"on_bad_rows": "quarantine", "max_bad_share": 0.5}) == [[3]]
    [(*place, values)] = read.db.rows('select input, file, "row", "values" from rejected')
    assert (place, json.loads(values)) == (["t", "t.csv", 5], {"row": "011,Scarf"})


def test_an_ambiguous_column_that_the_query_uses_is_a_fault(read):
    text = "id,day\na,03/04/2026\nb,05/06/2026\n"
    assert "is ambiguous" in read.fault(text, {"id": "id"}, sql="select id, max(day) from input group by id")


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("select ln(sale) from input", 'Referenced column "sale" not found'),
        ("selec 1", "syntax error"),
        ("select colour::integer as sku from input", "Could not convert string 'red'"),
        ("select if(i < 900000, 'a', error('late')) as sku from range(1000000) as r (i)", "late"),
        ("select 1; select 2", "one SELECT"),
        ("-- nothing", "one SELECT"),
    ],
)
def test_a_faulty_query_shows_duckdbs_reason(read, query, reason):
    fault = read.fault(SALES, {"sku": "text"}, sql=query)
    assert fault.startswith("t.csv: the query in `sql` fails.")
    assert reason in fault
    assert "sales BIGINT" in fault


@pytest.mark.parametrize(
    "query",
    [
        "from '{folder}/other.csv'",
        "from read_text('{folder}/other.csv')",
        "from glob('{folder}/*')",
        "copy input to '{folder}/written.csv'",
        "attach '{folder}/written.duckdb'",
        "set enable_external_access = true; from '{folder}/other.csv'",
        "from enable_logging(storage = 'file', storage_path = '{folder}/log.csv')",
        "from earlier",
        "from faulty",
    ],
)
def test_the_query_reads_nothing_else_and_writes_nothing(read, tmp_path, query):
    (tmp_path / "other.csv").write_text("sku\nsecret\n")
    read.db.execute("create table earlier as select 'secret' as sku")
    assert "the query in `sql` fails" in read.fault(SALES, {}, sql=query.format(folder=tmp_path))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other.csv", "t.csv"]


def test_the_query_does_not_reach_the_network(read):
    asked = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def handle(self):
            asked.append(self.client_address)

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        fault = read.fault(SALES, {}, sql=f"from 'http://127.0.0.1:{server.server_port}/t.csv'")
        server.shutdown()
    assert "the query in `sql` fails" in fault
    assert asked == []


def test_a_wide_table_of_ratings_takes_a_query_and_the_same_rows_are_up_to_date(tmp_path, capsys):
    (tmp_path / "r.csv").write_text("user,note,a,b\nann,x,1,2\nbob,y,2,5\ncy,z,3,4\n")
    job = tmp_path / "job.yaml"
    job.write_text("{ratings: {path: r.csv, layout: wide, sql: select * exclude (note) from input}}")
    assert [main(["run", str(job), "--direct"]) for _ in range(2)] == [0, 0]
    assert capsys.readouterr().out.count("up to date") == 1


def test_a_query_runs_in_utc(read, monkeypatch):
    def in_auckland():
        db = connect()
        db.execute("set timezone = 'Pacific/Auckland'")
        return db

    monkeypatch.setattr("nearkin.tasks.ingest.transform.connect", in_auckland)
    rows = pa.table({"at": pa.array([23 * 3600], pa.timestamp("s", "UTC"))})
    assert read(rows, {"hour": "number"}, sql='select hour("at") as hour from input') == [[23]]
