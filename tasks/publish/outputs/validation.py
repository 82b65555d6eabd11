"""Streams a ranked table through its Pandera schemas, a batch of whole lists at a time."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job import Job
from nearkin.schemas.tables.outputs import MEMBER, OWNER, list_schema, list_starts, owner_schema
from nearkin.schemas.tables.validation import broken_rules
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.threads import ahead
from nearkin.tasks.publish.outputs.tables import RankedTable, named_rows

_BATCH_ROWS = 2**19


def faults_of(db: Connection, job: Job, ranked: RankedTable) -> list[str]:
    """The quick pass relies on the stored order and on a weak hash, so only the slow one may condemn a table."""
    return _faults(db, job, ranked, "hash", sort=False) and _faults(db, job, ranked, "md5_number_lower", sort=True)


def _faults(db: Connection, job: Job, ranked: RankedTable, digest: str, *, sort: bool) -> list[str]:
    def known(column: str) -> np.ndarray:
        table, own_id = named_rows(job)[column]
        return np.sort(db.table(f"select {digest}({sql.name(own_id)}) from result.main.{table}")[0].to_numpy())

    owners, members = known(ranked.owner), known(ranked.member)
    schema, broken, heads = list_schema(ranked.table, members), [], []
    [(threads,)] = db.rows("select current_setting('threads')")
    batches = db.batches(sql.render("validate/lists", **ranked._asdict(), digest=digest, sort=sort), _BATCH_ROWS)
    for lists in ahead(_whole_lists(batches), threads):
        broken += broken_rules(schema, lists)
        heads.append(lists.select([OWNER]).filter(list_starts(lists)))
    # Pandera's `unique` takes much memory, so it gets the owners in ranges of their digests.
    listed, schema = np.sort(pa.concat_tables(heads)[OWNER].to_numpy()), owner_schema(ranked.table, owners)
    for some in np.split(listed, listed.searchsorted(listed[_BATCH_ROWS::_BATCH_ROWS])):
        broken += broken_rules(schema, pa.table({OWNER: some}))
    names = {OWNER: ranked.owner, MEMBER: ranked.member}
    return [f"a {names.get(column, column)} is {rule}" for column, rule in dict.fromkeys(broken)]


def _whole_lists(batches: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """At least one table, each of which ends where a list does."""
    waiting = batches.schema.empty_table()
    for batch in batches:
        waiting = pa.concat_tables([waiting, pa.table(batch)])
        if len(waiting) >= _BATCH_ROWS:
            waiting = waiting.combine_chunks()
            last = np.flatnonzero(list_starts(waiting))[-1]
            yield waiting[:last]
            waiting = waiting[last:]
    yield waiting.combine_chunks()
