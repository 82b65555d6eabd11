"""A feed that is cut short or blank does not replace a good result."""

import json

import pyarrow as pa
import pytest
from support.shop import Shop

import nearkin
from nearkin.schemas.errors import JobError


@pytest.fixture
def large(tmp_path):
    shop = Shop(tmp_path / "shop", sources=4, targets=1000)
    shop.run()
    return shop


def refused(shop):
    before = shop.out.read_bytes()
    shop.save()
    with pytest.raises(JobError) as error:
        shop.run()
    assert shop.out.read_bytes() == before
    return str(error.value)


def outcomes(shop):
    [(checks,)] = shop.rows("select checks from runs order by run desc limit 1")
    return {check["name"]: check["passed"] for check in json.loads(checks)}


def test_a_feed_that_is_cut_short_is_refused_until_accepted(large, cli):
    del large.target[499:]
    message = refused(large)
    assert "the target went from 1,000 rows to 499. 50.1% vanished, and at most 50% may" in message
    assert "--accept" in message
    assert "max_shrink" in cli("run", large.job, "--direct", "--force", status=2)
    cli("run", large.job, "--direct", "--accept")
    assert large.rows("select count(*) from target") == [(499,)]
    assert outcomes(large) == {"max_shrink": False, "max_blank_rise": True}


def test_a_link_to_each_nights_feed_is_the_same_job(large):
    link = large.folder / "target.csv"
    link.symlink_to(link.rename(large.folder / "monday.csv"))
    large.run()
    link.unlink()
    link.symlink_to("tuesday.csv")
    del large.target[10:]
    assert "from 1,000 rows to 10" in refused(large)


def test_a_loss_within_the_limit_passes_and_is_recorded(large):
    del large.target[500:]
    large.save()
    large.run()
    assert outcomes(large) == {"max_shrink": True, "max_blank_rise": True}


@pytest.mark.parametrize(("column", "blank"), [("aisle", ""), ("size", "NA"), ("colour", " ")])
def test_a_compared_column_that_went_blank_is_refused(large, column, blank):
    large.target = [row | {column: blank} for row in large.target]
    assert f'column "{column}" went from' in refused(large)


@pytest.mark.parametrize(
    ("column", "blank"), [("colour", ""), ("colour", " "), ("size", float("nan")), ("size", -1.0), ("tags", [])]
)
def test_blanks_count_in_a_typed_table_too(tmp_path, column, blank):
    columns = {"id": range(1000), "colour": ["red", "blue"] * 500, "size": [1.5] * 1000, "tags": [["a"]] * 1000}
    attributes = {"colour": "categorical", "size": {"type": "numeric", "missing_value": -1}, "tags": "tags"}
    job, out = {"source": pa.table(columns), "attributes": attributes, "k": 1}, tmp_path / "a.duckdb"
    nearkin.run(job, out=out).close()
    with pytest.raises(JobError, match=f'column "{column}" went from 0% blank to 100%'):
        nearkin.run(job | {"source": pa.table(columns | {column: [blank] * 1000})}, out=out)


@pytest.mark.parametrize("keys", [{"k": 2}, {"checks": {"max_shrink": None}}])
def test_a_changed_job_or_null_turns_a_default_off(large, keys):
    del large.target[10:]
    large.keys |= keys
    large.save()
    large.run()
    assert "max_shrink" not in outcomes(large)


def test_a_small_table_is_checked_only_when_asked(shop):
    shop.run()
    del shop.target[10:]
    shop.save()
    shop.run()
    del shop.target[8:]
    shop.keys["checks"] = {"max_shrink": 0.1}
    assert "from 10 rows to 8" in refused(shop)


def test_churn_counts_the_pairs_that_left(shop):
    shop.keys["checks"] = {"max_churn": 0.1}
    shop.save()
    shop.run()
    before = {row[:2] for row in shop.expected()}
    shop.restock()
    left = len(before - {row[:2] for row in shop.expected()})
    assert f"{left} of the {len(before)} pairs in neighbours left" in refused(shop)


def test_a_query_that_gives_rows_fails_and_shows_some(shop):
    shop.run()
    queries = {"sound": "from neighbours where rank < 1; -- none", "no s0": "from neighbours where source_id = 's0'"}
    shop.keys["checks"] = {"sql": queries}
    message = refused(shop)
    assert '"no s0": the query gave 3 rows, and should give none.\n  "s0", "t' in message
    assert "sound" not in message


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("delete from neighbours", "not one SELECT"),
        ("select 1; select 2", "not one SELECT"),
        ("selec 1 1", "is not SQL"),
        ("select price from neighbours", "price"),
        ("select if(range < 300000, '1', 'late')::int from range(400000)", "late"),
    ],
)
def test_a_faulty_query_is_a_fault_of_the_job(shop, query, message):
    shop.run()
    shop.keys["checks"] = {"sql": {"mine": query}}
    assert message in refused(shop)


def test_a_ratings_job_checks_its_ratings_and_its_items(tmp_path):
    ratings = pa.table({"user_id": [n // 4 for n in range(1200)], "item_id": [n * 7 % 1000 for n in range(1200)]})

    def run(ratings, size):
        items = {"data": pa.table({"id": range(1000), "size": size}), "attributes": {"size": "numeric"}}
        job = {"ratings": {"data": ratings}, "items": items, "measure": "cosine", "k": 2, "recommend": 1}
        nearkin.run(job, out=tmp_path / "a.duckdb").close()

    run(ratings, range(1000))
    with pytest.raises(JobError, match="ratings went from 1,200 rows to 100"):
        run(ratings[:100], range(1000))
    with pytest.raises(JobError, match='column "size" went from 0% blank to 90%'):
        run(ratings, [*range(100), *[None] * 900])
