"""A delivery is made after the checks and the rename, and is made up for by the next run if it fails."""

import sqlite3
from contextlib import closing

import pytest

from nearkin.cli import main
from nearkin.schemas.errors import JobError


def pairs_in(database):
    with closing(sqlite3.connect(database)) as db:
        return set(db.execute("select source_id, target_id from neighbours"))


def test_an_up_to_date_result_is_delivered_where_it_is_missing(shop, capsys):
    blocked, open_to_it = shop.folder / "blocked.sqlite", shop.folder / "open.sqlite"
    blocked.write_text("This is no database, and is long enough to be known for none.")
    shop.keys["deliver"] = [{"to": blocked.name}, {"to": open_to_it.name}]
    shop.save()
    pairs = {row[:2] for row in shop.expected()}
    assert main(["run", str(shop.job), "--direct"]) != 0
    assert "the next run will deliver it" in capsys.readouterr().err
    assert shop.rows() == shop.expected() and pairs_in(open_to_it) == pairs

    blocked.unlink()
    summary = shop.run()
    assert summary.unchanged and str(summary).endswith(f"runs it anyway.\nDelivered 36 rows to {blocked}.")
    assert pairs_in(blocked) == pairs
    assert not shop.run().delivered


def test_a_failed_check_delivers_nothing(shop):
    shop.keys |= {"deliver": [{"to": "shop.sqlite"}], "checks": {"max_churn": 0.1}}
    shop.save()
    shop.run()
    old = pairs_in(shop.folder / "shop.sqlite")
    shop.restock()
    with pytest.raises(JobError, match="nothing was delivered"):
        shop.run()
    assert pairs_in(shop.folder / "shop.sqlite") == old


def test_the_result_is_no_place_to_deliver_to(shop):
    shop.out = shop.folder / "shop.sqlite"
    shop.keys["deliver"] = [{"to": shop.out.name}]
    shop.save()
    with pytest.raises(JobError, match="both the result and a database"):
        shop.run()
