import csv
import json
import resource
from datetime import datetime

import duckdb
import openpyxl
import pyarrow.parquet as pq
import pytest

from nearkin.cli import main

NAMES = ["=1+1", "@SUM(A1)", "<r><t>x</t></r>", "-5"]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    rows = [f"00{n},{name},{n * n},2026-03-1{n}" for n, name in enumerate(NAMES)]
    (folder / "t.csv").write_text("\n".join(["id,name,x,day", *rows]))
    (folder / "job.yaml").write_text("{source: t.csv, k: 1, attributes: {x: numeric}}")
    assert main(["run", str(folder / "job.yaml"), "--direct"]) == 0
    return folder / "job.duckdb"


def export(result, out, *options):
    return main(["export", str(result), "--out", str(out), *options])


def test_parquet_and_json_lines_hold_the_rows_with_their_columns(result, tmp_path):
    assert export(result, tmp_path / "n.parquet", "--columns", "Name") == 0
    assert export(result, tmp_path / "n.jsonl", "--columns", "name") == 0
    rows = pq.read_table(tmp_path / "n.parquet").to_pylist()
    assert rows == list(map(json.loads, (tmp_path / "n.jsonl").read_text().splitlines()))
    assert [row["source_name"] for row in rows] == NAMES
    ids = {"source_id": "003", "source_name": "-5", "target_id": "002", "target_name": NAMES[2]}
    assert rows[3] == ids | {"rank": 1, "distance": 0.555555556}


def test_no_cell_becomes_a_formula(result, tmp_path):
    assert export(result, tmp_path / "n.csv", "--columns", "all") == 0
    with (tmp_path / "n.csv").open() as file:
        assert [row["source_name"] for row in csv.DictReader(file)] == ["'=1+1", "'@SUM(A1)", NAMES[2], "-5"]
    assert export(result, tmp_path / "n.xlsx", "--table", "source") == 0
    sheet = openpyxl.load_workbook(tmp_path / "n.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["B"][1:]] == [(name, "s") for name in NAMES]
    assert [cell.value for cell in sheet[3]] == ["001", NAMES[1], 1, datetime(2026, 3, 11)]


@pytest.mark.parametrize("table", ["contributions", "runs"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_other_tables(result, tmp_path, table, suffix):
    assert export(result, tmp_path / f"t.{suffix}", "--table", table) == 0
    assert (tmp_path / f"t.{suffix}").stat().st_size > 100


def test_faults_lose_nothing(result, tmp_path, capsys):
    (tmp_path / "mine.csv").write_text("mine")
    assert export(result, tmp_path / "mine.csv") == 2
    assert export(result, result.with_name("t.csv"), "--force") == 2
    assert export(result, tmp_path / "n.txt") == 2
    assert export(result, tmp_path / "n.csv", "--columns", "nmae") == 2
    assert export(result, tmp_path / "n.csv", "--table", "neighbors") == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine.csv", "mine")]
    errors = capsys.readouterr().err
    assert 'Did you mean "name"?' in errors
    assert 'Did you mean "neighbours"?' in errors
    assert export(result, tmp_path / "mine.csv", "--force") == 0


def test_a_ratings_result_exports_its_recommendations(examples, tmp_path):
    assert main(["run", str(examples / "films/job.yaml"), "--direct", "--out", str(tmp_path / "r.duckdb")]) == 0
    assert export(tmp_path / "r.duckdb", tmp_path / "r.parquet", "--columns", "ratings") == 0
    rows = pq.read_table(tmp_path / "r.parquet").to_pylist()
    assert [(row["rank"], row["user_ratings"]) for row in rows if row["user_id"] == "Krusty"] == [
        (1, 3),
        (2, 3),
        (3, 3),
    ]


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    """A result whose rows have the types that Python's and Arrow's own conversions get wrong."""
    folder = tmp_path_factory.mktemp("timed")
    rows = """
        select i as id, i as x, '2026-03-01 10:30:00.123456789'::timestamp_ns as seen, [seen] as visits,
            interval '2 days 90 minutes' as took, if(i = 0, 'infinity', '2026-03-02')::date as ends
        from range(2) as numbers (i)
    """
    duckdb.execute(f"attach '{folder}/t.duckdb' as timed; create table timed.t as {rows}; detach timed")
    (folder / "job.yaml").write_text("{source: t.duckdb, attributes: {x: numeric}}")
    assert main(["run", str(folder / "job.yaml"), "--direct"]) == 0
    return folder / "job.duckdb"


def test_nanoseconds_intervals_and_infinite_dates(timed, tmp_path):
    assert export(timed, tmp_path / "t.xlsx", "--table", "source") == 0
    _, first, second = openpyxl.load_workbook(tmp_path / "t.xlsx").active.values
    visits = '["2026-03-01 10:30:00.123456789"]'
    assert first[2:] == (datetime(2026, 3, 1, 10, 30, 0, 123000), visits, "2 days 01:30:00", "infinity")
    assert second[5] == datetime(2026, 3, 2)
    assert export(timed, tmp_path / "t.csv", "--table", "source") == 0
    with (tmp_path / "t.csv").open() as file:
        assert list(csv.reader(file))[1][2:] == ["2026-03-01 10:30:00.123456789", visits, "2 days 01:30:00", "infinity"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_full_disk_is_named_and_the_old_file_stays(result, tmp_path, capsys, suffix):
    out = tmp_path / f"t.{suffix}"
    out.write_text("old")
    # Python ignores SIGXFSZ, so a write past this limit fails as one to a full disk does.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        status = export(result, out, "--columns", "all", "--force")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, list(tmp_path.iterdir()), out.read_text()) == (1, [out], "old")
    assert f"{out} could not be written" in capsys.readouterr().err
