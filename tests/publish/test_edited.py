"""A result that a client has edited is never called up to date, and the next run mends it."""

import duckdb
import pytest
from support.shop import assert_as_fresh, ranked_by


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        ("delete from neighbours where source_id = 's2'", True),
        ("update neighbours set target_id = 'zz' where source_id = 's3'", False),
        ("alter table neighbours rename to older", False),
        ("alter table neighbours rename column target_id to t", False),
        ("alter table neighbours alter column source_id type int using 1", False),
        ("drop table target", False),
        ("update target set colour = 'teal'", False),
        ("drop table source; create view source as select 1", False),
        ("drop view contributions", False),
        ("create or replace view contributions as select 1", False),
        ("create or replace macro rounded(distance) as 0", False),
        ("delete from internal.source where source_id = 's2'", True),
        ("drop table internal.ranked", True),
    ],
)
def test_an_edit_to_nearkins_own_objects(shop, edit, changed):
    shop.run()
    with duckdb.connect(shop.out) as db:
        db.execute(edit)
    shop.source = shop.source[changed:]
    shop.save()
    assert len(ranked_by(shop, partition_rows=None)) == len(shop.source)
    assert_as_fresh(shop)


def test_a_users_own_table_costs_no_ranking(shop):
    shop.run()
    with duckdb.connect(shop.out) as db:
        db.execute("create table notes as from neighbours")
    assert shop.run().unchanged
    shop.run(force=True)
    assert shop.run().unchanged
