"""Delivery to PostgreSQL and SQLite, by `deliver` and by `export`."""

import json
import signal
import sqlite3
import subprocess
import sys
from datetime import date
from decimal import Decimal

import duckdb
import pytest

from nearkin.cli import main
from nearkin.tasks.common.database import Connection

LISTS = "select source_id, target_id, rank, distance from {} order by source_id, rank"


class Shop:
    """A job on products in a file, delivered to a database."""

    def __init__(self, folder, database):
        self.folder, self.database, self.prices = folder, database, [n * n for n in range(20)]

    def write(self, deliver=None, **keys):
        rows = [f"p{n},{price},2026-03-{n + 1:02}" for n, price in enumerate(self.prices)]
        (self.folder / "t.csv").write_text("\n".join(["id,price,added", *rows]))
        deliver = [{"to": self.database.url, "as": "similar_products"}] if deliver is None else deliver
        job = {"source": "t.csv", "k": 2, "attributes": {"price": "numeric"}, "deliver": deliver, **keys}
        (self.folder / "job.yaml").write_text(json.dumps(job))
        return ["run", str(self.folder / "job.yaml"), "--direct"]

    def run(self, deliver=None, **keys):
        return main(self.write(deliver, **keys))

    def export(self, *options):
        return main(["export", str(self.folder / "job.duckdb"), "--out", self.database.url, *options])

    def published(self, query=LISTS.format("neighbours")):  # noqa: B008
        with duckdb.connect(self.folder / "job.duckdb", read_only=True) as result:
            return result.sql(query).fetchall()

    def delivered(self):
        return self.database(LISTS.format("similar_products"))


@pytest.fixture(params=["postgres", "sqlite"])
def shop(request, tmp_path):
    return Shop(tmp_path, request.getfixturevalue(request.param))


@pytest.fixture
def postgres_shop(postgres, tmp_path):
    return Shop(tmp_path, postgres)


def before_the_commit(monkeypatch, action):
    """Has `action` run once the new rows have all been handed to the database."""
    batches = Connection.batches

    def watched(self, query, size):
        reader = batches(self, query, size)

        def rows():
            yield from reader
            action()

        is_load = "One row to deliver" in query and "was_there" not in query
        return reader.from_batches(reader.schema, rows()) if is_load else reader

    monkeypatch.setattr(Connection, "batches", watched)


def test_the_table_follows_the_result_and_keeps_what_others_added(shop):
    assert shop.run() == 0
    assert len(shop.delivered()) == 40
    shop.database(
        "create index by_target on similar_products (target_id)",
        "create view best as select * from similar_products where rank = 1",
    )
    # A few rows change, then a few go and come, and then all change.
    for prices, k in [({3: 15}, 2), ({}, 3), ({}, 2), ({19: 1000}, 2)]:
        shop.prices = [prices.get(n, price) for n, price in enumerate(shop.prices)]
        before = shop.delivered()
        assert shop.run(k=k) == 0
        assert before != shop.delivered() == shop.published()
    assert shop.database("select count(*) from best") == [(20,)]
    shop.database("drop index by_target")
    with pytest.raises(Exception, match=r"(?i)unique"):
        shop.database("insert into similar_products values ('p1', 'p9', 1, 0)")


@pytest.mark.parametrize("changed", [3, 19])
def test_a_reader_sees_the_old_rows_during_the_load_and_does_not_wait(shop, monkeypatch, changed):
    assert shop.run() == 0
    old, seen = shop.delivered(), []
    before_the_commit(monkeypatch, lambda: seen.append(shop.delivered()))
    shop.prices[changed] += 3
    with shop.database.session() as slow_reader:
        slow_reader(shop.database.begin_snapshot, "select count(*) from similar_products")
        assert shop.run() == 0
        assert slow_reader(LISTS.format("similar_products")) == old
    assert seen == [old]
    assert old != shop.delivered() == shop.published()


def test_a_killed_run_leaves_the_old_rows_and_the_next_delivers(shop, capsys):
    assert shop.run() == 0
    old, shop.prices[19] = shop.delivered(), 500
    assert subprocess.run([sys.executable, __file__, *shop.write()]).returncode == -signal.SIGKILL
    assert old == shop.delivered() != shop.published()
    assert shop.run() == 0
    assert "up to date" in capsys.readouterr().out
    assert shop.delivered() == shop.published()


def test_a_stopped_server_fails_the_run_and_the_next_delivers(postgres_shop, monkeypatch, capsys):
    shop, server = postgres_shop, postgres_shop.database.server
    shop.database.url = shop.database.url_with_password
    assert shop.run() == 0
    old, shop.prices[19] = shop.delivered(), 500
    with monkeypatch.context() as patch:
        before_the_commit(patch, server.stop)
        try:
            assert shop.run() == 1
            assert "The connection was lost" in capsys.readouterr().err
            assert shop.run() == 1
        finally:
            server.start()
    errors = capsys.readouterr().err
    assert "could not connect" in errors
    assert shop.database.password not in errors
    assert shop.delivered() == old
    assert shop.run() == 0
    assert "up to date" in capsys.readouterr().out
    assert old != shop.delivered() == shop.published()


def test_two_deliveries_to_one_table_take_turns(postgres_shop, monkeypatch, capsys):
    shop, statuses = postgres_shop, []
    assert shop.run([]) == 0
    monkeypatch.setattr("nearkin.tasks.publish.delivery.postgres._WAIT_SECONDS", 0.05)
    before_the_commit(monkeypatch, lambda: statuses.append(shop.export("--table", "source", "--as", "neighbours")))
    assert (shop.export(), statuses) == (0, [1])
    assert "lock timeout" in capsys.readouterr().err


def test_an_unchanged_run_loads_only_a_table_that_lacks_its_rows(shop, monkeypatch):
    loads = []
    before_the_commit(monkeypatch, lambda: loads.append(1))
    assert (shop.run(), shop.run(), len(loads)) == (0, 0, 1)
    for damage in ("delete from similar_products where rank = 2", "drop table similar_products"):
        shop.database(damage)
        assert shop.run() == 0
        assert shop.delivered() == shop.published()


@pytest.mark.parametrize("kind", ["table", "view"])
def test_a_table_that_nearkin_did_not_make_is_refused(shop, capsys, kind):
    assert shop.run() == 0
    shop.database("drop table similar_products", f"create {kind} Similar_Products as select 'mine' as source_id")
    assert shop.run() == shop.export("--as", "similar_products", "--force") == 2
    assert capsys.readouterr().err.count("nearkin did not make it") == 2
    assert shop.database("select * from similar_products") == [("mine",)]


def test_export_loads_any_table_and_adds_new_columns(shop, capsys):
    assert shop.run([]) == 0
    assert shop.export() == shop.export("--columns", "price") == 0
    prices = shop.database("select source_price, target_price from neighbours where source_id = 'p0' order by rank")
    assert prices == [(0, 1), (0, 4)]
    for table in ("source", "contributions", "changes", "runs"):
        assert shop.export("--table", table) == 0
        count = f"select count(*) from {table}"
        assert shop.database(count) == shop.published(count)
    assert shop.export("--table", "source", "--as", "neighbours") == 2
    assert 'has no column "id"' in capsys.readouterr().err
    assert len(shop.database(LISTS.format("neighbours"))) == 40


def test_a_ratings_job_delivers_its_recommendations(shop, examples):
    result = str(shop.folder / "job.duckdb")
    assert main(["run", str(examples / "films/job.yaml"), "--direct", "--out", result]) == shop.export() == 0
    query = "select item_id, rank, score from recommendations where user_id = 'Krusty' order by rank"
    assert shop.database(query) == shop.published(query) != []


def test_postgres_keeps_grants_and_rewrites_only_the_rows_that_changed(postgres_shop):
    shop, role = postgres_shop, f"web_{postgres_shop.database.name}"
    shop.database("create schema web", f"create role {role}")
    deliver = [{"to": shop.database.url_with_password, "table": "neighbours", "as": 'Web."Alike; --"'}]
    assert shop.run(deliver) == 0
    shop.database(f'grant select on web."Alike; --" to {role}')
    old, shop.prices[3] = set(shop.published()), 10
    assert shop.run(deliver) == 0
    assert shop.database(f"""select has_table_privilege('{role}', 'web."Alike; --"', 'select')""") == [(True,)]
    written = shop.database('select count(*) from web."Alike; --" group by xmin::text::int order by xmin::text::int')
    assert written == [(len(old & set(shop.published())),), (len(set(shop.published()) - old),)]
    assert shop.database.password not in str(shop.published("from runs"))


def test_postgres_gets_the_rows_own_types(postgres_shop):
    shop = postgres_shop
    query = "select *, price::decimal(8, 2) as exact, [id, 'x'] as tags, {'a': 1} as more from input"
    for _ in range(2):
        assert shop.run([{"to": shop.database.url, "table": "source"}], source={"path": "t.csv", "sql": query}) == 0
        [(exact, *others)] = shop.database("select exact::text, added, tags, more from source where id = 'p3'")
        assert (Decimal(exact), others) == (shop.prices[3], [date(2026, 3, 4), ["p3", "x"], '{"a":1}'])
        shop.prices[3] = 7


def test_an_sqlite_file_is_relative_to_the_job_and_no_other_file_is_written_to(sqlite, tmp_path, capsys):
    shop = Shop(tmp_path, sqlite)
    assert shop.run([{"to": "sqlite:///web/a.db"}, {"to": "b.sqlite"}]) == 0
    for name in ("web/a.db", "b.sqlite"):
        file = sqlite3.connect(tmp_path / name)
        assert file.execute(LISTS.format("neighbours")).fetchall() == shop.published()
        file.close()
    (tmp_path / "notes.txt").write_text("mine " * 100)
    for to in ("notes.txt", "t.csv", "mysql://127.0.0.1/shop", "dbname=shop password=hunter2"):
        assert shop.run([{"to": to}]) == 2
    assert (tmp_path / "notes.txt").read_text() == "mine " * 100
    assert "hunter2" not in capsys.readouterr().err


if __name__ == "__main__":  # The command, killed in the middle of its delivery.
    before_the_commit(pytest.MonkeyPatch(), lambda: signal.raise_signal(signal.SIGKILL))
    main()
