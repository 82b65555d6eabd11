import subprocess
import sys

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support.example_jobs import read_rows
from support.random_jobs import RandomJob
from support.reference import Reference, listed

import nearkin

COLUMNS = {"sku": ["a", "b", "c"], "price": [0.0, 10.0, 40.0], "colour": ["red", "red", None]}
JOB = {"attributes": {"price": {"type": "numeric"}, "colour": {"type": "categorical"}}, "metric": "manhattan", "k": 1}
NEAREST = [("a", "b", 1, 0.125), ("b", "a", 1, 0.125), ("c", "b", 1, 0.75)]


def saved(folder):
    (folder / "rows.csv").write_text("sku,price,colour\na,0,red\nb,10,red\nc,40,\n")
    return folder / "rows.csv"


TABLES = {
    "arrow": lambda folder: pa.table(COLUMNS),
    "pandas": lambda folder: pd.DataFrame(COLUMNS),
    "polars": lambda folder: pl.DataFrame(COLUMNS),
    "duckdb": lambda folder: duckdb.connect().from_arrow(pa.table(COLUMNS)),
    "path": saved,
    "text path": lambda folder: str(saved(folder)),
    "keys": lambda folder: {"path": saved(folder), "where": "price >= 0"},
}


@pytest.mark.parametrize("kind", TABLES)
def test_any_kind_of_table(kind, tmp_path):
    assert listed(nearkin.neighbours(TABLES[kind](tmp_path), id="sku", **JOB)) == NEAREST


def test_a_table_may_name_its_own_id_or_have_none():
    rows = nearkin.neighbours({"data": pa.table(COLUMNS), "id": "sku"}, pa.table(COLUMNS), id=None, **JOB)
    assert [row[:2] for row in listed(rows)] == [("a", "1"), ("b", "2"), ("c", "3")]


def test_exclude_and_tree_are_tables_too():
    tree = pd.DataFrame({"child": ["a", "b", "c", "x"], "parent": ["x", "x", "y", "y"]})
    exclude = pl.DataFrame({"source_id": ["a"], "target_id": ["b"]})
    attributes = {"sku": {"type": "hierarchy", "tree": tree}}
    rows = nearkin.neighbours(pa.table(COLUMNS), id="sku", attributes=attributes, exclude=exclude, k=1)
    assert listed(rows) == [("a", "c", 1, 1), ("b", "a", 1, round(2 / 3, 9)), ("c", "a", 1, 1)]


def test_with_no_attributes_they_are_guessed():
    table = pa.table(
        {"sku": ["a", "b", "c", "d"], "price": [0.5, 1.5, 9.5, 10.5], "colour": ["red", "red", "blue", "blue"]}
    )
    assert [row[:2] for row in listed(nearkin.neighbours(table, k=1))] == [
        ("a", "b"),
        ("b", "a"),
        ("c", "d"),
        ("d", "c"),
    ]


@pytest.mark.parametrize(
    ("keys", "words"), [({"metrik": 1}, "metric"), ({"engine": "fast"}, "index"), ({"threads": 0}, "threads")]
)
def test_a_bad_keyword_is_a_job_error(keys, words):
    with pytest.raises(nearkin.JobError, match=words):
        nearkin.neighbours(pa.table(COLUMNS), id="sku", **JOB, **keys)


def test_a_small_job_starts_neither_prefect_nor_numba(examples, tmp_path):
    script = (
        "import sys, nearkin; assert 'duckdb' not in sys.modules;"
        "result = nearkin.run(sys.argv[1], out=sys.argv[2]); result.query(diet='vegan'); result.show('p1');"
        "print(sorted({'prefect', 'numba'} & set(sys.modules)))"
    )
    words = [sys.executable, "-c", script, examples / "recipes" / "job.yaml", tmp_path / "r.duckdb"]
    assert subprocess.run(words, capture_output=True, text=True, check=True).stdout == "[]\n"


def test_an_open_result_keeps_its_rows_and_blocks_no_run(tmp_path):
    job = {"source": {"data": pa.table(COLUMNS), "id": "sku"}, **JOB}
    with nearkin.run(job, out=tmp_path / "r.duckdb") as old, nearkin.run(job | {"k": 2}, out=old.path) as new:
        assert (listed(old.neighbours), len(new.neighbours)) == (NEAREST, 6)
        assert {"neighbours", "source", "target", "contributions", "runs"} <= set(new.tables)
        with pytest.raises(KeyError, match="It has"):
            new["nothing"]


def test_export_from_python(example, tmp_path):
    example("recipes").export(tmp_path / "out.csv", columns=["recipe"])
    assert "Green curry with tofu" in read_rows(tmp_path / "out.csv")[0].values()


def test_a_query_is_ranked_as_a_run_ranks_it(example, examples):
    result = example("recipes")
    for profile in read_rows(examples / "recipes" / "profiles.csv"):
        id, _ = profile.pop("profile_id"), profile.pop("profile")
        assert result.query(profile) == result.show(id).select(["target_id", "rank", "distance"])


@pytest.mark.parametrize("seed", range(11))
def test_queries_pairs_and_contributions_of_random_jobs(seed, tmp_path):
    job = RandomJob(seed)
    reference = job.reference()
    result = nearkin.run(job.arguments(), out=tmp_path / "r.duckdb", engine="sql")
    source, contributions = reference.sources[0], reference.contributions()

    rows = result.sql("select source_id, target_id, attribute, distance, share from contributions where distance >= 0")
    found = {(s, t, attribute): (d, share) for s, t, attribute, d, share in map(dict.values, rows.to_pylist())}
    assert found == {key: pytest.approx(values, abs=1e-9) for key, values in contributions.items()}

    # The first lists are read from the file, and the later ones from memory.
    for row in reference.sources[:5]:
        for neighbour in result.show(row["id"], neighbours=True).to_pylist():
            pair = row["id"], neighbour["target_id"]
            expected = {key[2]: share for key, (_, share) in contributions.items() if key[:2] == pair}
            shares = dict.fromkeys(expected, 0) | {part["attribute"]: part["share"] for part in neighbour["differs_in"]}
            assert shares == pytest.approx(expected, abs=2e-9)

    # A row that is in no table has no id for `exclude` or `exclude_self` to find.
    keys = {key: value for key, value in job.keys.items() if key != "exclude"} | {"exclude_self": False}
    expected = [(t, distance) for distance, t, _ in Reference([source], job.target, **keys).nearest(source)]
    answer = result.query({column: source[column] for column in job.compared})
    assert list(zip(answer["target_id"].to_pylist(), answer["distance"].to_pylist(), strict=True)) == expected

    reference.job["k"] = len(job.target)
    allowed = {target_id: distance for distance, target_id, _ in reference.nearest(source)}
    for target in job.target[:4]:
        pair = result.explain(source["id"], target["id"])
        assert (None if pair.dropped_by else pair.distance) == allowed.get(target["id"])


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    folder = tmp_path_factory.mktemp("german")
    (folder / "t.csv").write_text("id;Unit Price;sent\na;1,2;03.04.2026\nb;2,5;04.03.2026\nc;1.200;31.05.2026\n")
    attributes = {"price": {"type": "numeric", "source": "Unit Price", "target": "Unit Price"}, "sent": "date"}
    return nearkin.run({"source": folder / "t.csv", "attributes": attributes}, out=folder / "t.duckdb")


@pytest.mark.parametrize(
    ("values", "same"),
    [
        ({"price": "1.200"}, "c"),
        ({"unit_price": "2,5"}, "b"),
        ({"price": "2.5", "sent": "null"}, "b"),
        ({"price": 1.2}, "a"),
        ({"sent": "03.04.2026"}, "a"),
    ],
)
def test_a_query_is_read_as_the_source_was(german, values, same):
    assert german.query(values, k=1).to_pylist() == [{"target_id": same, "rank": 1, "distance": 0}]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"price": 1, "unit_price": 2}, "given twice"),
        ({"price": ["x", 1]}, "not a number"),
        ({"price": "5 g"}, "not a number"),
        ({"k": "2"}, "k is '2'"),
    ],
)
def test_a_faulty_query_is_a_job_error(german, keys, words):
    with pytest.raises(nearkin.JobError, match=words):
        german.query(**keys)


def test_one_column_to_export_needs_no_list(german, tmp_path):
    german.export(tmp_path / "t.csv", columns="sent")
    assert "target_sent" in (tmp_path / "t.csv").read_text()


@pytest.mark.parametrize(
    ("keys", "words"),
    [({"attributes": ["price"]}, "is a list"), *(({key: "x"}, "writes no") for key in ("out", "deliver", "checks"))],
)
def test_a_misused_keyword_is_a_job_error(keys, words):
    with pytest.raises(nearkin.JobError, match=words):
        nearkin.neighbours(pa.table(COLUMNS), id="sku", **keys)


def test_a_guess_warns_of_a_column_that_it_cannot_read():
    with pytest.warns(UserWarning, match='"sent" is left out.*date_order'):
        nearkin.neighbours(pa.table(COLUMNS | {"sent": ["03/04/2026", "04/04/2026", "05/04/2026"]}))


@pytest.mark.parametrize(("last", "distance"), [("11 GB", 0.1), ("1 TB", 1)])
def test_amounts_of_one_measure_are_guessed_as_numbers(last, distance):
    table = pa.table({"id": list("abcde"), "size": ["1 GB", "2 GB", "2 GB", "2 GB", last]})
    assert listed(nearkin.neighbours(table, k=1))[0] == ("a", "b", 1, distance)
