"""A result outlasts the release that wrote it, and needs neither nearkin nor DuckDB 2 to be read."""

import csv
import json
import lzma
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from support.shop import rows

import nearkin
from nearkin.cli import main

EVERY_TYPE = {
    "size": {"type": "numeric", "leniency": 2},
    "day": {"type": "date", "match": "min_soft"},
    "grade": {"type": "ordinal", "levels": ["low", "high"]},
    "colour": {"type": "categorical", "pairs": [["red", "pink", 0.5]], "map": {"red": ["pink", "blue"]}},
    "sold": {"type": "boolean", "asymmetric": True},
    "aisle": {"type": "hierarchy"},
    "tags": {"type": "tags"},
    "words": {"type": "text"},
    "vector": {"type": "vector"},
    "name": {"type": "spelling"},
    "place": {"type": "location"},
}
THINGS = """
    from (values
        ('a', 1, date '2020-01-01', 'low', 'red', true, 'a>b', 'x|y', 'warm coats', [1, 0.5], 'anna', 50, 1),
        ('b', 2, date '2021-01-01', 'high', 'pink', false, 'a>c', 'y', 'a coat', [0, 1], 'hanna', 51, 2),
        ('c', null, date '2022-01-01', 'low', 'blue', false, 'd', 'z', 'cold tea', [1, 1], 'bo', -3, 170)
    ) as things (id, size, day, grade, colour, sold, aisle, tags, words, vector, name, lat, lon)
"""
READ_ALL = """
import duckdb, json, sys
db = duckdb.connect(sys.argv[1], read_only=True)
tables = [name for (name,) in db.execute("show tables").fetchall()]
found = {name: sorted(db.execute(f"from {name}").fetchall(), key=str) for name in tables}
print(duckdb.__version__, json.dumps(found, default=str))
"""


def read_all(python, result):
    done = subprocess.run([*python, "-c", READ_ALL, result], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    version, tables = done.stdout.split(" ", 1)
    return version, json.loads(tables, parse_float=lambda number: round(float(number), 9))


def test_a_duckdb_1_client_reads_every_table_and_view(tmp_path, examples):
    old = ["uv", "run", "--no-project", "--isolated", "--python", sys.executable, "--with", "duckdb==1.1.3", "python"]
    things = duckdb.sql(THINGS).to_arrow_table()
    jobs = [{"source": things, "attributes": EVERY_TYPE, "metric": metric} for metric in ("euclidean", "supremum")]
    for number, job in enumerate([*jobs, examples / "films" / "job.yaml"]):
        result = tmp_path / f"{number}.duckdb"
        nearkin.run(job, out=result)
        nearkin.run(job, out=result)
        assert rows(result, "select run from runs") == [(1,)]
        (version, theirs), (_, ours) = read_all(old, result), read_all([sys.executable], result)
        assert version == "1.1.3"
        assert theirs == ours
        assert theirs.get("contributions") or theirs["recommendations"]


@pytest.fixture
def stored(shop):
    """The shop's result as release 0.1.0 wrote it, with a user's table. Never write this file again: add another."""
    shop.out.write_bytes(lzma.decompress((Path(__file__).parent / "format_1.xz").read_bytes()))
    return shop.out


def test_a_result_of_format_1_is_read(shop, stored, capsys):
    assert rows(stored, "select format_version from runs") == [(1,)]
    assert shop.rows() == shop.expected()
    assert shop.rows("select count(*) from contributions") == [(3 * 36,)]
    [(nearest,)] = shop.rows("select target_id from neighbours where source_id = 's0' and rank = 1")
    assert main(["show", str(stored), "s0", "--format", "csv"]) == 0
    assert next(csv.DictReader(capsys.readouterr().out.splitlines()))["target_id"] == nearest


def test_a_result_of_format_1_is_run_over(shop, stored):
    shop.restock()
    shop.run()
    assert shop.rows() == shop.expected()
    assert shop.rows("select run from runs") == [(1,), (2,)]
    assert shop.rows("from notes") == [("mine",)]
    assert shop.rows("from changes")


def test_a_result_of_a_later_format_is_left_alone(shop, stored, capsys):
    with duckdb.connect(stored) as db:
        db.execute("update runs set format_version = 999")
    assert main(["run", str(shop.job), "--direct"]) == main(["show", str(stored), "s0"]) == 2
    assert capsys.readouterr().err.count("Upgrade nearkin") == 2
