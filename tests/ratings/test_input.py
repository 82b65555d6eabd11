import openpyxl
import pytest
from support.ratings_jobs import listed

from nearkin.cli import main
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import load_job
from nearkin.tasks.common.database import connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.pipeline.steps import validated

REPEATS = "user_id,item_id,rating,day\nu,a,1,2026-03-01\nv,a,2,2026-01-01\nu,a,4,2026-02-01\n"


@pytest.fixture
def job(tmp_path):
    def write(text, table="rating: rating", keys=""):
        (tmp_path / "r.csv").write_text(text)
        (tmp_path / "job.yaml").write_text(f"ratings: {{path: r.csv, {table}}}\n{keys}")
        return tmp_path / "job.yaml"

    return write


def read(path):
    matrix = validated(load_job(path), connect(), Options()).matrix
    entries = matrix.ratings.tocoo()
    pairs = zip(entries.row, entries.col, entries.data, strict=True)
    return {f"{matrix.users[user]}{matrix.items[item]}": value for user, item, value in pairs}


@pytest.mark.parametrize(
    ("table", "keys", "expected"),
    [
        ("rating: rating", "repeats: last", 4),
        ("rating: rating, time: day", "repeats: last", 1),
        ("rating: rating", "repeats: mean", 2.5),
        ("rating: rating", "repeats: sum", 5),
        ("rating: null", "", 2),
        ("count: rating", "", 5),
    ],
)
def test_repeats(job, table, keys, expected):
    assert read(job(REPEATS, table, keys))["ua"] == expected


@pytest.mark.parametrize(
    ("text", "table", "expected"),
    [
        ("user,a,b\nu,0,\nv,-1,2\n", "layout: wide", {"ua": 0, "va": -1, "vb": 2}),
        (",a,b\nu,0,-1\nv,-1.0,2\n", "layout: wide, missing_value: -1", {"ua": 0, "vb": 2}),
        ("user,a,b\nu,0,-1\n", "layout: wide, missing_value: null", {"ua": 0, "ub": -1}),
        ("user,a,b,c\nu,-2,-1,2\n", "layout: wide", {"ua": -2, "ub": -1, "uc": 2}),
        ("007,who,7\n1,u,2\n", "layout: wide, user: who", {"u007": 1, "u7": 2}),
        ("user_id,item_id,rating\n007,a,0\n7,a,-3\n7,b,\n", "rating: rating", {"007a": 0, "7a": -3}),
        ("user_id,item_id,rating\nu,a,-1\nu,b,1\n", "rating: rating", {"ua": -1, "ub": 1}),
        ("user_id,item_id,rating\nu,a,-1\nu,b,9\n", "rating: rating, missing_value: -1", {"ub": 9}),
        ("user_id,item_id,rating\nu,a,99\nu,b,60\n", "rating: rating", {"ua": 99, "ub": 60}),
        ("user_id,item_id,n\nu,a,0\nu,b,3\n", "count: n", {"ub": 3}),
    ],
)
def test_layouts(job, text, table, expected):
    assert read(job(text, table)) == expected


def test_a_workbook_gives_the_same_as_a_text_file(examples, tmp_path):
    book = openpyxl.Workbook()
    for line in (examples / "films" / "ratings.csv").read_text().splitlines():
        book.active.append([int(cell) if cell[-1].isdigit() else cell for cell in line.split(",")])
    book.save(tmp_path / "ratings.xlsx")
    (tmp_path / "job.yaml").write_text((examples / "films" / "job.yaml").read_text().replace(".csv", ".xlsx"))
    assert listed(load_job(tmp_path / "job.yaml")) == listed(load_job(examples / "films" / "job.yaml"))


@pytest.mark.parametrize(
    ("text", "table", "keys", "words"),
    [
        (REPEATS, "rating: rating", "", r'user "u" and item "a" \(rows 2, 4\).*\n.*repeats: last'),
        ("user,a,b\nu,3,-1\nv,-1,2\n", "layout: wide", "", "add missing_value: -1"),
        ("user,a,b\nu,3,-99\nv,1,2\n", "layout: wide", "", "add missing_value: -99"),
        ("user,a,b\nu,3,99\nv,1,2\n", "layout: wide", "", "add missing_value: 99"),
        ("user_id,item_id,rating\nu,a,-1\nu,b,9\nv,a,\n", "rating: rating", "", "add missing_value: -1"),
        ("user_id,item_id,rating\nu,a,99\nu,b,9\n", "rating: rating", "", "add missing_value: 99"),
        ("user_id,item_id,Rating\nu,a,1\n", "", "", "Add `rating: Rating` .* `rating: null`"),
        ("user,a,b\nu,0,0\nv,0,2\n", "layout: wide", "", "add missing_value: 0"),
        ("user,a,b\nu,1,2\nu,3,4\n", "layout: wide", "", '"u"'),
        ("user,a,a\nu,1,2\nv,3,4\n", "layout: wide", "", '"a" heads more than one column'),
        ("user,a,b\nu,1,good\nv,3,4\n", "layout: wide", "", '"good"'),
        ("user,a,b\nu,1,1e300\n", "layout: wide", "", "not between"),
        ("user\nu\n", "layout: wide", "", "no column but"),
        ("user_id,item_id,rating\nu,a,1e300\n", "rating: rating", "", "not between"),
        ("user_id,item_id,rating\nu,a,\n", "rating: rating", "", "no ratings"),
        ("user_id,item_id,rating\n", "rating: rating", "", "no rows"),
        ("user_id,item_id,rating\n,a,1\nu,b,x\n", "rating: rating", "", r'(?s)(?=.*"user_id")(?=.*"x")'),
        ("user_id,item_id,n\nu,a,-1\n", "count: n", "", "not a count|not counts"),
        ("user_id,item_id,t\nu,a,soon\n", "time: t", "", "not a time"),
        (REPEATS, "rating: stars", "", 'no column "stars"'),
        (REPEATS, "rating: item_id", "", "same column twice"),
        (REPEATS, "rating: rating", "measure: manhattan\nshrinkage: 5", "no similarity to shrink"),
        (REPEATS, "rating: rating", "measure: person", "pearson"),
    ],
)
def test_faults(job, text, table, keys, words):
    with pytest.raises(JobError, match=words):
        read(job(text, table, keys))


def test_a_fault_leaves_the_previous_result(job, tmp_path, capsys):
    assert main(["run", str(job(REPEATS, keys="repeats: mean")), "--direct"]) == 0
    assert "users 2, items 1, ratings 2, sparsity 0.00%" in capsys.readouterr().out
    before = (tmp_path / "job.duckdb").read_bytes()
    assert main(["run", str(job(REPEATS)), "--direct"]) == 2
    assert (tmp_path / "job.duckdb").read_bytes() == before
