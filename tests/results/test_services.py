"""One open Result, as a service or a flow uses it."""

import gc
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from support.example_jobs import read_rows

import nearkin

SHOP = {
    "source": {"data": pa.table({"id": list("abcd"), "price": [0, 10, 20, 40], "stock": [1, 0, 2, None]})},
    "attributes": {"price": "numeric"},
    "k": 2,
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return nearkin.run(SHOP, out=tmp_path_factory.mktemp("shop") / "shop.duckdb")


@pytest.mark.parametrize("name", ["recipes", "resumes"])
@pytest.mark.parametrize("swelling", [1, 10**9], ids=["held", "too large to hold"])
def test_every_list_is_the_stored_one_with_the_reasons_of_contributions(example, name, swelling, monkeypatch):
    monkeypatch.setattr("nearkin.tasks.results.lookup.BYTES_HELD_PER_BYTE_STORED", swelling)
    result = nearkin.Result(example(name).path)
    reasons = result.sql("from contributions where share > 0 order by round(share, 9) desc, attribute").to_pylist()
    for id in result.sql("select distinct source_id from neighbours")[0].to_pylist():
        stored = result.sql("from neighbours where source_id = ? order by rank", [id])
        listed = result.show(id, neighbours=True)
        assert listed.drop_columns(["label", "differs_in"]) == stored
        assert result.show(id, neighbours=True, reasons=False) == listed.drop_columns("differs_in")
        for row in listed.to_pylist():
            own = [part for part in reasons if (part["source_id"], part["target_id"]) == (id, row["target_id"])]
            assert [tuple(part.values()) for part in row["differs_in"]] == [
                (part["attribute"], part["target_value"], pytest.approx(part["share"], abs=1e-9)) for part in own
            ]


def test_threads_get_the_answers_that_one_caller_gets(example):
    def ask(result, i):
        shown, found = result.show(f"s{1 + i % 6}"), result.query(budget=100 * i, where="price > 0" * (i % 2))
        return shown, found, result.explain(f"s{1 + i % 6}", "t01").distance, result.sql("select ?::int", [i])

    shared = nearkin.Result(example("televisions").path)
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda i: ask(shared, i), range(12)))
    assert together == [ask(example("televisions"), i) for i in range(12)]


def test_explain_outlives_the_thread_that_first_asked(tmp_path):
    job = {"source": {"data": {"id": ["a", "b"], "name": ["anna", "anne"]}}, "attributes": {"name": "spelling"}}
    result = nearkin.run(job, out=tmp_path / "r.duckdb")
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(result.explain, "a", "b").result()
    gc.collect()
    assert result.explain("b", "a").distance == first.distance == result.show("a")["distance"][0].as_py() > 0


def test_a_thread_s_slow_query_holds_up_no_other(shop):
    started, finished = threading.Event(), threading.Event()

    def slow(value: int) -> bool:
        started.set()
        return finished.wait(60)

    result = nearkin.Result(shop.path)
    result._reader.db.duck.create_function("slow", slow, side_effects=True)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(result.sql, "select slow(1) as was_released")
        assert started.wait(60)
        assert len(result.show("a")) == len(result.query(price=1)) == len(result.sql("from source limit 2")) == 2
        finished.set()
    assert waiting.result().to_pylist() == [{"was_released": True}]


def test_where_chooses_a_query_s_targets_and_changes_no_distance(shop):
    for _ in range(3):
        assert shop.query(price=12, where="stock > 0").to_pylist() == [
            {"target_id": "c", "rank": 1, "distance": 8 / 40},
            {"target_id": "a", "rank": 2, "distance": 12 / 40},
        ]
    assert shop.query(price=12)["target_id"].to_pylist() == ["b", "c"]
    nothing = shop.query(price=12, where="stock > 9")
    assert (len(nothing), nothing.schema) == (0, shop.query(price=12).schema)


def test_where_reads_ids_and_dates_as_a_job_s_where_does(tmp_path):
    table = {"id": [9, 10, 11], "x": [1, 2, 3], "sent": ["31/01/2026", "01/12/2026", "15/06/2026"]}
    result = nearkin.run({"source": {"data": table}, "attributes": {"x": "numeric"}}, out=tmp_path / "r.duckdb")
    assert result.query(x=1, where="id >= 10")["target_id"].to_pylist() == ["10", "11"]
    with pytest.raises(nearkin.JobError, match="as text"):
        result.query(x=1, where="sent < '2026-07-01'")


def test_picks_are_made_from_the_targets_that_meet_where(examples, tmp_path):
    result = nearkin.run(examples / "flats" / "varied.yaml", out=tmp_path / "r.duckdb")
    furnished = result.sql("select flat_id from target where furnished")[0].to_pylist()
    picked = result.query(budget=900, rooms=2, where="furnished").to_pylist()
    stored = {row["target_id"]: row["boost"] for row in result.picks.to_pylist()}
    assert len(picked) == 5 < len(furnished) < len(read_rows(examples / "flats" / "flats.csv"))
    assert {row["target_id"] for row in picked} <= set(furnished)
    boosts = [(row["boost"], stored[row["target_id"]]) for row in picked if row["target_id"] in stored]
    assert boosts
    assert all(own == in_the_run for own, in_the_run in boosts)


@pytest.mark.parametrize("where", ["stok > 0", "stock >", "true; drop table x", "id > 3"])
def test_a_faulty_where_names_the_columns(shop, where):
    with pytest.raises(nearkin.JobError, match="stock BIGINT"):
        shop.query(price=1, where=where)


def test_a_result_and_its_answers_can_be_pickled(shop):
    for answer in (shop.show("a"), shop.query(price=3), shop.explain("a", "d")):
        copy = pickle.loads(pickle.dumps(answer))
        assert (copy, repr(copy)) == (answer, repr(answer))
    assert pickle.loads(pickle.dumps(shop)).neighbours == shop.neighbours


def test_a_new_run_pickles_differently_so_that_no_cache_mistakes_it_for_the_old(tmp_path):
    old, new = (nearkin.run(SHOP | {"k": k}, out=tmp_path / "r.duckdb") for k in (1, 2))
    assert pickle.dumps(old) != pickle.dumps(new)


def test_accept_publishes_although_a_check_fails(tmp_path):
    job = SHOP | {"checks": {"sql": {"no pairs": "from neighbours"}}}
    with pytest.raises(nearkin.JobError, match="no pairs"):
        nearkin.run(job, out=tmp_path / "r.duckdb")
    assert len(nearkin.run(job, out=tmp_path / "r.duckdb", accept=True).neighbours) == 8
