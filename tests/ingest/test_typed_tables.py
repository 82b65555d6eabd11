"""Parquet files and folders, DuckDB files and Arrow tables."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.ingest import ingest, spell_alike

ID = {"id": "id"}


def test_an_interval_in_parquet_is_seconds(read, tmp_path):
    duckdb.sql("select unnest(['1 day 00:30:00', null])::interval as x").write_parquet(str(tmp_path / "t.parquet"))
    assert read(None, {"x": "number"}, name="t.parquet") == [[88_200, None]]


def test_sparks_timestamps_do_not_wrap(read, tmp_path):
    days = [datetime(9999, 12, 31), datetime(1, 1, 1)]
    pq.write_table(pa.table({"x": days}), tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    assert read(None, {"x": "date"}, name="t.parquet") == [days]


def test_an_arrow_file(read, tmp_path):
    pyarrow.feather.write_feather(pa.table({"id": ["007"], "x": [1.5]}), tmp_path / "t.feather")
    assert read(None, ID | {"x": "number"}, name="t.feather") == [["007"], [1.5]]


def test_an_infinite_date_is_a_fault(read):
    days = duckdb.sql("select unnest(['2026-01-02', 'infinity'])::date as x").to_arrow_table()
    assert '"infinity" (row 2)' in read.fault(days, {"x": "date"})


HALVES = pa.FixedSizeListArray.from_arrays(pa.array(np.array([0.5, 2], np.float16)), 2)


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        (pa.array([1], pa.timestamp("ns", "Asia/Tokyo")), "TIMESTAMP WITH TIME ZONE"),
        (pa.array([{"at": 1}], pa.struct({"at": pa.timestamp("ns", "UTC")})), 'STRUCT("at" TIMESTAMP WITH TIME ZONE)'),
        (pa.array([1], pa.time64("ns")), "TIME"),
        (pa.array([2**62], pa.timestamp("ms", "UTC")), "TIMESTAMP WITH TIME ZONE"),
        (pa.array(["x" * 1_000_001]), "VARCHAR"),
        (HALVES, "FLOAT[]"),
        (pa.array([Decimal(10**45)], pa.decimal256(50, 0)), "VARCHAR"),
        (pa.array([Decimal(100)], pa.decimal128(5, -2)), "VARCHAR"),
        (pa.array([[]]), "VARCHAR[]"),
        (pa.array([{}]), "VARCHAR"),
        (pa.array([[1]], pa.list_view(pa.int8())), "TINYINT[]"),
        (pa.UnionArray.from_dense(pa.array([0], pa.int8()), pa.array([0], pa.int32()), [pa.array([1])]), "VARCHAR"),
    ],
    ids=range(12),
)
def test_an_unused_column_takes_a_type_that_older_clients_know(read, values, stored):
    assert read.table(pa.table({"id": ["a"], "x": values}), ID, where="true").columns["x"] == stored


def test_bad_bytes_in_an_unused_column(read, tmp_path):
    pq.write_table(pa.table({"id": ["a"], "x": pa.array([b"caf\xe9"]).view(pa.string())}), tmp_path / "t.parquet")
    assert read(None, ID, name="t.parquet") == [["a"]]


def test_an_unused_column_that_duckdb_would_refuse(read):
    twice = pa.array([[("k", 1), ("k", 2)]], pa.map_(pa.string(), pa.int64()))
    assert read(pa.table({"id": ["a"], "m": twice, "d": pa.array([2**62], pa.duration("s"))}), ID) == [["a"]]
    assert read.db.rows("select m, d > interval 1000 years from t") == [({"k": 2}, True)]


def test_vectors_of_halves(read):
    assert read(pa.table({"x": HALVES}), {"x": "vector"}) == [[[0.5, 2]]]


def test_a_partitioned_folder(read, tmp_path):
    rows = pa.table({"id": list("abc"), "land": ["de", "f/r", None], "year": [2025, 2026, 2026]})
    pq.write_to_dataset(rows, tmp_path / "stock", ["land", "year"])
    (tmp_path / "stock" / "_SUCCESS").touch()
    for name in ("stock", "stock/**/*"):
        found = read(None, ID | {"land": "text"}, name=name, where="year > 2025")
        assert sorted(zip(*found, strict=True)) == [("b", "f/r"), ("c", None)]
    (tmp_path / "stock" / "_delta_log").mkdir()
    assert "Delta Lake" in read.fault(None, ID, name="stock")


def test_a_pattern_passes_over_nearkins_own_folders(read, tmp_path):
    output = "job.tables-" + "0" * 32
    for folder in ("mine.tables", output, "job.duckdb.unfinished"):
        (tmp_path / folder).mkdir()
        pq.write_table(pa.table({"id": [folder]}), tmp_path / folder / "t.parquet")
    (tmp_path / "job.tables").symlink_to(output)
    assert read(None, ID, name="**/*.parquet") == [["mine.tables"]]
    assert read(None, ID, name="job.tables/*.parquet") == [[output]]


def test_where_is_in_utc_on_any_machine(read):
    read.db.execute("set global timezone = 'Pacific/Auckland'")
    rows = pa.table({"id": ["a"], "at": pa.array([datetime(2026, 1, 1, 20)], pa.timestamp("us", "UTC"))})
    assert read(rows, ID, where=""" "at"::date = '2026-01-01' and "at" < '2026-01-01 21:00'""") == [["a"]]


@pytest.mark.parametrize(
    ("where", "ids"),
    [("id > 9", ["10"]), ("id like '1%'", ["10"]), ("id % 2 = 1 and v like '1%'", ["9"]), ("v < 1.5", ["10"])],
)
def test_where_compares_numbers_that_are_kept_as_text(read, where, ids):
    assert read("id,v\n9,1.9\n10,1.10", ID, where=where) == [ids]


@pytest.mark.parametrize(
    ("typed", "texts", "expected"),
    [
        ([2.5, 7], ["2,50", "07", "7,0", "other"], ["2.5", "07", "7", "other"]),
        ([date(2026, 3, 31)], ["31/03/2026", "01/04/2026"], ["2026-03-31", "2026-04-01"]),
        ([True], ["yes", "no"], ["true", "false"]),
        (["2.5"], ["2.50"], ["2.50"]),
    ],
)
@pytest.mark.parametrize("in_file", [True, False])
def test_text_is_spelled_as_the_typed_values_that_it_meets(read, typed, texts, expected, in_file):
    need = ColumnSpec("x", "text", "within")
    content = "x;y\n" + "".join(f"{text};a\n" for text in texts) if in_file else pa.table({"x": texts})
    source = ingest(read.db, "source", read.spec(content), [need])
    target = ingest(read.db, "target", read.spec(pa.table({"x": typed})), [need])
    spell_alike((source, need), (target, need))
    assert source.read([need])[0].to_pylist() == expected


@pytest.mark.skipif(os.name != "posix", reason="Only POSIX locks go with any descriptor")
@pytest.mark.parametrize("opening", ["connect", "attach"])
def test_a_database_that_the_caller_holds_keeps_its_lock(read, tmp_path, opening):
    path = tmp_path / "shop.duckdb"
    with duckdb.connect(path if opening == "connect" else ":memory:") as shop:
        if opening == "attach":
            shop.execute(f"attach '{path}'; use shop")
        shop.execute("create table things as select 'a' as id; checkpoint; insert into things values ('b')")
        shop.execute("begin; insert into things values ('uncommitted')")
        assert read(None, ID, name="shop.duckdb") == [["a", "b"]]
        assert read(None, ID, name="shop.duckdb", query="select max(id) as id from things") == [["b"]]
        lock = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
        assert "BlockingIOError" in _errors_of(lock, path)


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_an_sqlite_file_in_the_callers_transaction(read, tmp_path, mode):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        shop.executescript(f"pragma journal_mode = {mode}; create table t (id); insert into t values ('a')")
        shop.execute("insert into t values ('uncommitted')")
        assert read(None, ID, name="shop.db") == [["a"]]
        write = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('begin immediate')"
        assert "locked" in _errors_of(write, tmp_path / "shop.db")


def _errors_of(program, path):
    return subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True, check=False).stderr
