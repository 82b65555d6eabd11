"""PostgreSQL and SQLite as input."""

import json
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import duckdb
import pytest
from support.postgres import PASSWORD

from nearkin.cli import main
from nearkin.schemas.job.inputs import Input
from nearkin.tasks.ingest.readers.sources import open_sheets

PRODUCTS = [
    "create table products (id integer, name text, price numeric(8, 2))",
    "insert into products values (3, 'hat', 12.5), (1, 'cap', 10), (2, 'scarf', 30)",
]
KEY = "386fa2ac-21ba-4c1b-a1ca-ec13e7f6e490"


@pytest.fixture(params=["postgres", "sqlite"])
def shop(request):
    database = request.getfixturevalue(request.param)
    database(*PRODUCTS)
    return database


def run(folder, url, **keys):
    job = {"source": {"path": url, **keys}, "k": 1, "attributes": {"price": "numeric"}}
    (folder / "job.yaml").write_text(json.dumps(job))
    return main(["run", str(folder / "job.yaml"), "--direct"])


def test_a_table_a_view_and_a_query(shop, read):
    shop("create view cheap as select * from products where price < 20")
    kinds = {"id": "id", "price": "number"}
    assert read(None, kinds, name=shop.url, table="Products") == [["3", "1", "2"], [12.5, 10, 30]]
    assert read(None, kinds, name=shop.url, table="cheap") == [["3", "1"], [12.5, 10]]
    query = "with p as (select * from products) select id, price * 2 as price, id from p order by name; -- ;x"
    assert read(None, {"price": "number"}, name=shop.url, query=query, where="price < 60") == [[20, 25]]
    assert read(None, kinds, name=shop.url, table="products", sql="from input limit 1") == [["3"], [12.5]]


def test_faults_name_the_table_or_give_the_databases_reason(shop, read):
    assert read(None, {"id": "id"}, name=shop.url) == [["3", "1", "2"]]
    shop("create table empty (id integer)")
    assert 'Its tables are "empty", "products".' in read.fault(None, {}, name=shop.url)
    assert 'Did you mean "products"?' in read.fault(None, {}, name=shop.url, table="prodcts")
    assert "(table empty) has no rows" in read.fault(None, {"id": "id"}, name=shop.url, table="empty")
    assert "prize" in read.fault(None, {}, name=shop.url, query="select prize from products").partition("says:")[2]


@pytest.mark.parametrize(
    "query",
    [
        "delete from products returning *",
        "select 1; delete from products",
        "with gone as (delete from products returning *) select * from gone",
    ],
)
def test_a_query_cannot_write(shop, read, query):
    assert "says:" in read.fault(None, {}, name=shop.url, query=query)
    assert shop("select count(*) from products") == [(3,)]


def test_the_same_rows_in_another_order_are_up_to_date(shop, tmp_path, capsys):
    assert run(tmp_path, shop.url) == 0
    shop("delete from products where id = 3", "insert into products values (3, 'hat', 12.5)")
    assert run(tmp_path, shop.url) == 0
    assert capsys.readouterr().out.count("up to date") == 1
    shop("update products set price = 29 where id = 3")
    assert run(tmp_path, shop.url) == 0
    with duckdb.connect(tmp_path / "job.duckdb") as result:
        assert result.sql("select target_id from neighbours where source_id = '3'").fetchall() == [("2",)]


def test_init_proposes_a_job_that_runs(shop, tmp_path):
    assert main(["init", shop.url, "--table", "products", "--out", str(tmp_path / "job.yaml")]) == 0
    assert main(["run", str(tmp_path / "job.yaml"), "--direct"]) == 0


def test_a_missing_driver_names_the_extra(shop, read, monkeypatch):
    monkeypatch.setitem(sys.modules, "adbc_driver_sqlite.dbapi", None)
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql.dbapi", None)
    assert "pip install 'nearkin[databases]'" in read.fault(None, {}, name=shop.url)


def test_sqlite_columns_take_the_type_that_holds_all_their_values(sqlite, read):
    sqlite(
        "create table t (late text, mixed, whole integer, amount real)",
        "insert into t with recursive n (i) as (select 1 union all select i + 1 from n where i < 40000) "
        "select null, 0.1, 9007199254740993, '' from n",
        "insert into t values ('a', 'b', '', 0.30000000000000004)",
    )
    assert len(list(open_sheets(Input(path=sqlite.url), "t", [])[0].parts())) > 1
    read.table(None, {}, name=sqlite.url)
    assert read.db.rows("select distinct late, mixed, whole, amount from t order by mixed") == [
        (None, "0.1", 9007199254740993, None),
        ("a", "b", None, 0.30000000000000004),
    ]


def test_sqlite_changes_that_are_still_in_the_log_are_read(sqlite, tmp_path, capsys):
    sqlite("pragma journal_mode = wal", *PRODUCTS)
    with closing(sqlite3.connect(sqlite.url, isolation_level=None)) as writer:
        writer.execute("insert into products values (4, 'tie', 11)")
        assert run(tmp_path, sqlite.url) == 0
        writer.execute("insert into products values (5, 'sock', 31)")
        assert run(tmp_path, sqlite.url) == 0
    with duckdb.connect(tmp_path / "job.duckdb") as result:
        assert result.sql("select count(*) from source").fetchall() == [(5,)]
    assert sqlite("select count(*) from products") == [(5,)]


TYPED = {
    "12.50::numeric(8, 2)": ("DECIMAL(8,2)", Decimal("12.50")),
    "'nan'::numeric(8, 2)": ("DECIMAL(8,2)", None),
    "1 / 8.0": ("DOUBLE", 0.125),
    "12345678901234567890123::numeric": ("DECIMAL(38,0)", Decimal(12345678901234567890123)),
    "1.5::money": ("DOUBLE", 1.5),
    "array[1.5, null]": ("DOUBLE[]", [1.5, None]),
    "array['a', 'b,c']": ("VARCHAR[]", ["a", "b,c"]),
    "'large'::size": ("VARCHAR", "large"),
    "array['small']::size[]": ("VARCHAR[]", ["small"]),
    f"'{KEY}'::uuid": ("UUID", UUID(KEY)),
    f"array['{KEY}'::uuid]": ("UUID[]", [UUID(KEY)]),
    """'{"a": [1]}'::jsonb""": ("JSON", '{"a": [1]}'),
    "'2026-03-01 10:00+02'::timestamptz": ("TIMESTAMP WITH TIME ZONE", datetime(2026, 3, 1, 8, tzinfo=UTC)),
    "interval '90 minutes'": ("INTERVAL", timedelta(minutes=90)),
    "'uk'::char(3)": ("VARCHAR", "uk"),
    "int4range(1, 5)": ("VARCHAR", "[1,5)"),
    "point(52.5, 13.4)": ("VARCHAR", "(52.5,13.4)"),
}


def test_postgres_types_arrive_as_what_they_are(postgres, read):
    postgres("create type size as enum ('small', 'large')")
    columns = ", ".join(f"{value} as c{place}" for place, value in enumerate(TYPED))
    table = read.table(None, {}, name=postgres.url, query=f"select {columns}")
    [row] = read.db.rows("select * exclude (_nearkin_row) from t")
    assert dict(zip(TYPED, zip(table.columns.values(), row, strict=True), strict=True)) == TYPED


def test_postgres_types_can_be_compared(postgres, read):
    query = f"""
        select '{KEY}'::uuid as id, '["a", "b"]'::jsonb as tags, '[0.5, 2]'::json as v, 12.5::numeric(8, 2) as price,
            '2026-03-01 10:00+02'::timestamptz as seen, '"red"'::jsonb #>> '{{}}' as colour
    """
    kinds = {"id": "id", "tags": "list", "v": "vector", "price": "number", "seen": "date", "colour": "text"}
    row = [KEY, '["a", "b"]', [0.5, 2], 12.5, datetime(2026, 3, 1, 8), "red"]
    assert read(None, kinds, name=postgres.url, query=query) == [[value] for value in row]


@pytest.mark.parametrize("of", ["date", "timestamp", "timestamptz"])
def test_postgres_infinities_stay_infinite(postgres, read, of):
    query = f"select unnest(array['-infinity', '2026-03-01', 'infinity', null]::{of}[]) as ends"
    read.table(None, {}, name=postgres.url, query=query)
    assert read.db.rows("select ends::date::text from t") == [("-infinity",), ("2026-03-01",), ("infinity",), (None,)]


def test_pgvector(postgres, read):
    if not postgres("select 1 from pg_available_extensions where name = 'vector'"):
        pytest.skip("pgvector is not installed")
    postgres("create extension vector")
    query = "select '[0.5, 2]'::vector as a, '[0.5, 2]'::halfvec as b, '{2:2}/2'::sparsevec as c, null::vector as d"
    found = read(None, dict.fromkeys("abcd", "vector"), name=postgres.url, query=query)
    assert found == [[[0.5, 2]], [[0.5, 2]], [[0, 2]], [None]]


def test_postgres_schemas_and_primary_keys(postgres, read):
    postgres(
        'create schema "Old Shop"',
        'create table "Old Shop".products (a int, b int, primary key (b, a))',
        'insert into "Old Shop".products values (1, 2), (2, 1), (3, 1)',
        *PRODUCTS,
    )
    assert read(None, {"a": "number"}, name=postgres.url, table="Old Shop.products") == [[2, 3, 1]]
    assert read(None, {"id": "id"}, name=postgres.url, table="public.products") == [["3", "1", "2"]]


def test_postgres_is_read_in_batches_and_a_late_error_is_a_fault(postgres, read):
    query = "select repeat('x', 1000) as text, 1 / (40000 - i) as x from generate_series(1, {}) as i"
    assert len(list(open_sheets(Input(path=postgres.url, query=query.format(39999)), "t", [])[0].parts())) > 1
    assert "division by zero" in read.fault(None, {}, name=postgres.url, query=query.format(40000))


def test_a_fault_in_the_first_batch_ends_the_reading(postgres, read):
    query = "select repeat('x', case i when 1 then 2000000 else 1000 end) as text from generate_series(1, 60000) as i"
    assert "row 1 has a cell of more than" in read.fault(None, {}, name=postgres.url, query=query)
    parts = open_sheets(Input(path=postgres.url, query=query), "t", [])[0].parts()
    next(parts)
    parts.close()


def test_a_function_cannot_write_to_postgres(postgres, read):
    postgres(*PRODUCTS, "create function wipe() returns int as 'delete from products returning 1' language sql")
    assert "read-only transaction" in read.fault(None, {}, name=postgres.url, query="select wipe()")
    assert postgres("select count(*) from products") == [(3,)]


def test_a_password_reaches_no_result_and_no_message(postgres, tmp_path, monkeypatch, capsys):
    postgres(*PRODUCTS)
    monkeypatch.setenv("PGPASSWORD", "wrong")
    assert run(tmp_path, postgres.url) == 2
    assert "password authentication failed" in capsys.readouterr().err
    url = postgres.url_with_password
    assert run(tmp_path, url) == run(tmp_path, f"{postgres.url}?password={PASSWORD}") == 0
    assert run(tmp_path, url + "x") == run(tmp_path, url, table="x") == run(tmp_path, url.replace("@", "%zz@")) == 2
    assert run(tmp_path, url.replace("@", "?'@")) == 2
    with duckdb.connect(tmp_path / "job.duckdb") as result:
        stored = str(result.sql("from runs").fetchall())
    assert postgres.url.replace("nearkin@", "") in stored
    out, errors = capsys.readouterr()
    assert "password authentication failed" in errors
    assert PASSWORD not in stored + out + errors
