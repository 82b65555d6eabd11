"""A run does only what is needed, and its result is always that of a fresh run."""

import json
import os

import duckdb
import pyarrow as pa
import pytest
from support.shop import Shop, assert_as_fresh, ranked_by, rows

import nearkin
from nearkin.cli import main
from nearkin.tasks.neighbours.work import NeighboursWork
from nearkin.tasks.pipeline import fingerprints
from nearkin.tasks.publish import draft


def test_an_unchanged_job_says_so_and_stops(shop, capsys):
    shop.run()
    before = shop.out.read_bytes()
    shop.save()
    assert main(["run", str(shop.job), "--direct"]) == 0
    assert "up to date" in capsys.readouterr().out
    assert shop.out.read_bytes() == before
    assert not shop.litter()
    assert len(ranked_by(shop, force=True)) == 12


def test_content_counts_and_not_size_or_time(shop):
    shop.run()
    file = shop.folder / "target.csv"
    stat = file.stat()
    file.write_text(file.read_text().replace("red", "tan"))
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert not shop.run().unchanged
    assert shop.rows() == shop.expected()


def test_another_version_ranks_everything(shop, monkeypatch):
    shop.run()
    monkeypatch.setattr(fingerprints, "of_code", lambda: "another")
    assert len(ranked_by(shop)) == 12


@pytest.mark.parametrize("keys", [{"k": 5}, {"metric": "manhattan"}, {"missing": "skip"}])
def test_a_changed_job_ranks_everything(shop, keys):
    shop.run()
    shop.keys |= keys
    shop.save()
    assert len(ranked_by(shop)) == 12
    assert shop.rows() == shop.expected()


def test_a_view_may_change_while_its_file_does_not(shop):
    with duckdb.connect(shop.folder / "stock.duckdb") as db:
        db.execute(f"create view stock as select *, [interval 1 day] as lead from '{shop.folder / 'target.csv'}'")
    shop.keys["target"] = {"path": "stock.duckdb", "table": "stock"}
    shop.save()
    shop.run()
    assert shop.run().unchanged
    shop.restock()
    assert not shop.run().unchanged
    assert shop.rows() == shop.expected()


def test_a_condition_may_change_while_its_file_does_not(shop):
    shop.keys["target"]["where"] = "random() < 0.5"
    shop.save()
    shop.run()
    assert not shop.run().unchanged


def test_tables_in_memory_are_compared_by_their_rows(tmp_path):
    def runs(*sizes):
        job = {"source": pa.table({"id": ["a", "b", "c"], "x": sizes}), "attributes": {"x": {"type": "numeric"}}}
        nearkin.run(job, out=tmp_path / "out.duckdb")
        return len(rows(tmp_path / "out.duckdb", "select run from runs"))

    assert [runs(1, 2, None), runs(1, 2, None), runs(1, 2, 0)] == [1, 1, 2]


@pytest.mark.parametrize("engine", ["sql", "index"])
def test_only_changed_source_rows_are_ranked(shop, engine):
    shop.run(engine=engine)
    shop.source[2] |= {"size": 1000, "aisle": "a>b>new"}
    shop.source[9]["colour"] = "mauve"
    del shop.source[5]
    shop.source.insert(0, shop.source[0] | {"id": "new"})
    shop.save()
    assert ranked_by(shop, engine=engine) == {"s2", "s9", "new"}
    assert_as_fresh(shop)

    del shop.source[3]
    shop.save()
    assert ranked_by(shop, engine=engine) == set()
    assert_as_fresh(shop)


def test_the_lists_that_are_kept_stay_in_one_piece(tmp_path, monkeypatch):
    monkeypatch.setattr(draft, "_ROW_GROUP", 2048)
    job = {"target": {"data": pa.table({"id": range(9), "x": range(9)})}, "attributes": {"x": "numeric"}, "k": 7}
    for first in (0, 5):
        source = pa.table({"id": range(40_000), "x": [first, *range(1, 40_000)]})
        with nearkin.run(job | {"source": {"data": source}}, out=tmp_path / "r.duckdb", threads=4) as result:
            rows = result.sql("select source_id, rank from neighbours")
    assert rows["rank"].to_pylist() == [*range(1, 8)] * 40_000
    assert rows["source_id"][-1].as_py() == "0"  # the one list that was ranked again


def test_a_changed_target_ranks_everything(shop):
    shop.run()
    shop.target[0]["size"] = 500
    shop.save()
    assert len(ranked_by(shop)) == 12
    assert_as_fresh(shop)


def test_one_changed_row_of_a_table_against_itself_changes_the_others_lists(shop):
    del shop.keys["target"]
    shop.save()
    shop.run()
    shop.source[0] = shop.source[7] | {"id": "s0"}
    shop.save()
    shop.run()
    assert shop.rows() == shop.expected()


def test_an_input_that_is_replaced_while_it_is_read_and_then_put_back(shop, monkeypatch):
    file, ingest = shop.folder / "target.csv", NeighboursWork.ingest
    first, expected = file.read_bytes(), shop.expected()

    def ingest_another(work):
        shop.restock()
        ingest(work)
        file.write_bytes(first)

    with monkeypatch.context() as patched:
        patched.setattr(NeighboursWork, "ingest", ingest_another)
        shop.run()
    assert shop.rows() != expected
    assert not shop.run().unchanged
    assert shop.rows() == expected


def test_new_checks_cost_no_ranking(shop):
    shop.run()
    shop.keys["checks"] = {"max_churn": 0.1}
    shop.save()
    assert not ranked_by(shop)
    assert shop.rows("select checks ->> '$[0].name' from runs where run = 2") == [("max_churn",)]


@pytest.mark.parametrize("side", ["source", "target"])
def test_changes_are_the_pairs_that_entered_or_left(tmp_path, side):
    shop = Shop(tmp_path)
    shop.run()
    assert shop.rows("from changes") == []
    before = {pair[:2]: pair[2] for pair in shop.rows()}
    changed = getattr(shop, side)
    changed[:6] = [row | {"size": 20, "colour": "red"} for row in changed[1:6]]
    shop.save()
    counts = shop.run().counts
    after = {pair[:2]: pair[2] for pair in shop.rows()}

    entered = {(*pair, "entered", after[pair]) for pair in after.keys() - before.keys()}
    left = {(*pair, "left", before[pair]) for pair in before.keys() - after.keys()}
    assert entered and left
    assert set(shop.rows("from changes")) == entered | left
    assert (counts["entered"], counts["left"]) == (len(entered), len(left))


def test_runs_keeps_the_history(shop):
    shop.run()
    shop.restock()
    shop.run()
    first, second = shop.rows("select run, format_version, fingerprints, seconds, job ->> 'k' from runs")
    assert (first[:2], second[:2], second[4]) == ((1, 2), (2, 2), "3")
    before, after = json.loads(first[2]), json.loads(second[2])
    assert before["source"] == after["source"] and before["target"] != after["target"]
    assert list(json.loads(second[3])) == ["fingerprint", "ingest", "validate", "prepare", "rank", "draft", "check"]


def test_parquet_files_do_not_go_stale(shop):
    shop.keys["publish"] = "parquet"
    shop.save()
    shop.run()
    del shop.keys["publish"]
    shop.restock()
    shop.run()
    assert not shop.litter()


def test_changed_picks_are_recorded(tmp_path):
    for margins in ([0, 1, 0], [0, 0, 1]):
        target = pa.table({"id": list("abc"), "x": [0, 1, 2], "margin": margins})
        job = {"source": {"data": target[:1]}, "target": {"data": target}, "attributes": {"x": "numeric"}, "k": 1}
        nearkin.run(job | {"boost": {"margin": 2}}, out=tmp_path / "r.duckdb").close()
    assert rows(tmp_path / "r.duckdb", "from pick_changes") == [("a", "b", "left", 1), ("a", "c", "entered", 1)]
