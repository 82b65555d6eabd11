"""Finds the source rows that differ from the last run's, where a result keeps its partitions as `internal.source`."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.tasks.common.arrays import whole
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.work import Work


def compare(db: Connection, work: Work) -> int:
    """Fills `resume.changed` and `resume.stale` from the result attached as `previous`. Returns the rows kept."""
    with db.cursor() as cursor:
        cursor.execute("drop schema if exists resume cascade; create schema resume")
        cursor.execute("create table resume.source as select 0 as part, * from previous.internal.source limit 0")
        for part, partition in enumerate(work.partitions()):
            cursor.register("partition", partition)
            cursor.execute(f'insert into resume.source select {part}, * from "partition"')
        cursor.execute(sql.render("pipeline/changed", columns=partition.column_names[1:]))
        [(kept,)] = cursor.rows("select count(*) - (select count(*) from resume.changed) from resume.source")
        cursor.execute("drop table resume.source")
    return kept


def changed(db: Connection, work: Work) -> Iterator[pa.Table]:
    """Each partition, less the rows that `compare` found unchanged."""
    with db.cursor() as cursor:
        for part, partition in enumerate(work.partitions()):
            [ids] = cursor.table(f"select source_id from resume.changed where part = {part}").columns
            yield partition.filter(pc.is_in(partition["source_id"], whole(ids)))
