"""Small inputs that similar tools get wrong, with answers worked by hand."""

import random
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

import nearkin
from nearkin.schemas.errors import JobError

NUMBER = {"x": {"type": "numeric"}}
CATEGORY = {"x": {"type": "categorical"}}
MIXED = {"x": {"type": "numeric", "range": [0, 10]}, "colour": {"type": "categorical"}, "size": {"type": "categorical"}}


def column(*values, ids="abcdefg"):
    return pa.table({"id": list(ids)[: len(values)], "x": list(values)})


def of(source_id, rows):
    return [(target_id, distance) for source, target_id, _, distance in rows if source == source_id]


def mixed(x, size):
    return pa.table({"id": ["a"], "x": [x], "colour": ["red"], "size": pa.array([size], pa.string())})


def test_negative_numbers(rank):
    assert of("a", rank(column(-10.0, -5.0, 0.0), attributes=NUMBER)) == [("b", 0.5), ("c", 1)]


def test_whole_numbers_are_not_divided_as_integers(rank):
    assert of("a", rank(column(1, 2, 5), attributes=NUMBER)) == [("b", 0.25), ("c", 1)]


def test_categories_coded_as_numbers_have_no_order(rank):
    assert [row[3] for row in rank(column(1, 2, 9), attributes=CATEGORY)] == [1] * 6


def test_a_blank_source_value_is_left_out(rank):
    assert rank(mixed(0, None), mixed(5, "M"), attributes=MIXED) == [("a", "a", 1, 0.25)]


@pytest.mark.parametrize(("missing", "distance"), [("penalise", 0.5), ("skip", 0.25)])
def test_a_blank_target_value(rank, missing, distance):
    assert rank(mixed(5, "M"), mixed(0, None), attributes=MIXED, missing=missing) == [("a", "a", 1, distance)]


def test_a_constant_column(rank):
    table = column(0, 5, 10).append_column("y", pa.array([7, 7, 7]))
    assert of("a", rank(table, attributes=NUMBER | {"y": {"type": "numeric"}})) == [("b", 0.25), ("c", 0.5)]


def test_categories_are_coded_alike_in_both_tables(rank):
    assert of("a", rank(column("pear"), column("apple", "pear"), attributes=CATEGORY)) == [("b", 0), ("a", 1)]


def test_an_outlying_source_changes_no_other_row(rank):
    rows = rank(column(4, 1000), column(0, 10, ids=["0", "10"]), attributes=NUMBER)
    assert of("a", rows) == [("0", 0.4), ("10", 0.6)]
    assert of("b", rows) == [("10", 0.99), ("0", 1)]


def test_a_twin_is_listed_and_the_row_itself_is_not(rank):
    assert rank(column(1, 1, 5), attributes=NUMBER, k=1) == [("a", "b", 1, 0), ("b", "a", 1, 0), ("c", "a", 1, 1)]


def test_an_id_in_both_tables_is_a_pair_like_any_other(rank):
    assert rank(column(3, ids="1"), column(3, 9, ids="12"), attributes=NUMBER, k=1) == [("1", "1", 1, 0)]


@pytest.mark.parametrize("k", [1, 2])
def test_ties_go_to_the_smaller_id(rank, k):
    assert of("a", rank(column(5), column(4, 6, ids="za"), attributes=NUMBER, k=k)) == [("a", 0.5), ("z", 0.5)][:k]


def test_threads_partitions_and_row_order_change_nothing(rank):
    rng = random.Random(0)
    rows = [
        {"id": str(i), "x": rng.randint(0, 10), "colour": rng.choice("rgb"), "size": rng.choice(["S", "M", None])}
        for i in range(300)
    ]
    expected = rank(pa.Table.from_pylist(rows), attributes=MIXED, threads=1)
    assert len(expected) == 3000
    for threads, partition_rows in [(1, 37), (2, None), (16, 128)]:
        rng.shuffle(rows)
        table = pa.Table.from_pylist(rows)
        assert rank(table, attributes=MIXED, threads=threads, partition_rows=partition_rows) == expected


@pytest.mark.parametrize("before", [0, 50_000])
def test_ids_with_leading_zeros_stay_apart(rank, tmp_path, before):
    path = tmp_path / "rows.csv"
    path.write_text("id,x\n" + "".join(f"{i + 10},10\n" for i in range(before)) + "007,0\n7,1\n")
    rows = rank(column(0), path, attributes={"x": {"type": "numeric", "range": [0, 10]}}, k=2)
    assert of("a", rows) == [("007", 0), ("7", 0.1)]


def test_a_soft_minimum_still_lists_what_falls_short(rank):
    sizes = column(32, 40, 42, 55, ids=["32", "40", "42", "55"])
    rows = rank(column(42), sizes, attributes={"x": {"type": "numeric", "match": "min_soft"}})
    assert of("a", rows) == [("42", 0), ("55", 0), ("40", round(2 / 23, 9)), ("32", round(10 / 23, 9))]


def test_a_label_under_two_parents_is_two_nodes(rank):
    rows = rank(column("a>b>c", "a>b>d", "a>e", "f>c"), attributes={"x": {"type": "hierarchy"}})
    assert of("a", rows) == [("b", 0.4), ("c", 0.6), ("d", 1)]


@pytest.mark.parametrize(("leniency", "distance"), [(2, 0.375), (0.5, 0.75), (0.1, 1)])
def test_leniency_bends_the_scale_and_keeps_its_ends(rank, leniency, distance):
    rows = rank(column(0), column(0, 5, 10), attributes={"x": {"type": "numeric", "leniency": leniency}})
    assert of("a", rows) == [("a", 0), ("b", distance), ("c", 1)]


def test_a_repeated_id_is_named(rank):
    with pytest.raises(JobError, match="twice-over"):
        rank(column(1, 2, 3, ids=["twice-over", "b", "twice-over"]), attributes=NUMBER)


def test_the_log_scale(distances):
    assert distances(9, [-9, 9, 99, 999], type="numeric", scale="log") == [0.5, 0, 0.25, 0.5]


def test_the_rank_scale_shares_ties_interpolates_and_ends(distances):
    targets = [1, 5, 5, 7, 1000]  # at 0, 0.375, 0.375, 0.75 and 1
    assert distances(6, targets, type="numeric", scale="rank") == [0.5625, 0.1875, 0.1875, 0.1875, 0.4375]
    assert distances(-50, targets, type="numeric", scale="rank") == [0, 0.375, 0.375, 0.75, 1]


def test_a_budget_below_every_price_buys_nothing_on_the_rank_scale(distances):
    assert distances(0, [1, 2], type="numeric", scale="rank", match="max_soft", required=True) == [None, None]


def test_differ_drops_equal_pairs_and_a_blank_equals_nothing(rank):
    table = column(1, 2, 3, 4, 5).append_column("brand", pa.array(["Sony", "SONY ", "LG", None, None]))
    rows = rank(table, attributes=NUMBER, differ="brand")
    assert [target for target, _ in of("a", rows)] == ["c", "d", "e"]
    assert [target for target, _ in of("e", rows)] == ["d", "c", "b", "a"]


def test_a_column_that_the_job_spells_in_two_ways(tmp_path):
    table = pa.table({"id": ["a", "b"], "Product Name": ["red shoe", "red hat"]})
    job = {"source": {"data": table, "label": "Product Name"}, "attributes": {"product_name": "text"}}
    with nearkin.run(job, out=tmp_path / "names.duckdb") as result:
        assert sorted(result["contributions"]["source_value"].to_pylist()) == ["red hat", "red shoe"]


def test_a_typed_value_equals_its_text_in_the_other_table(rank, tmp_path):
    (tmp_path / "wanted.csv").write_text("id,x,day\na,2.50,31/03/2026\nb,0,01/04/2026\n")
    grades = pa.array([Decimal("2.5"), Decimal(0)], pa.decimal128(20, 10))
    stock = pa.table({"id": ["c", "d"], "x": grades, "day": [date(2026, 3, 31), date(2026, 4, 1)]})
    rows = rank(tmp_path / "wanted.csv", stock, attributes=CATEGORY, within="day")
    assert rows == [("a", "c", 1, 0), ("b", "d", 1, 0)]
