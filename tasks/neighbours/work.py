"""The steps of a neighbours job that run where it was started."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.arrays import starts_of, taken, to_lists, to_numpy, whole
from nearkin.tasks.common.database import fetch
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ingest import ROW, Table
from nearkin.tasks.neighbours.attribute import Attribute, macros_of
from nearkin.tasks.neighbours.contributions import NUMBERED, contribution_values
from nearkin.tasks.neighbours.inputs import Inputs
from nearkin.tasks.neighbours.scoring import numbered

MAX_PARTITION_ROWS, MAX_PARTITION_BYTES = 250_000, 2**29


class NeighboursWork(Inputs):
    """A partition has `source_id`, each attribute's feature and, as rows of the target, `own_row` and `excluded`."""

    def prepare(self) -> Tables:
        """`target` has the targets' features, in the text order of their ids, so that a smaller row wins a tie."""
        key = "target" if self.job.target else "source"
        needs = [attribute.needs("target") for attribute in self.attributes]
        ids, *columns = self.tables[key].read([self.id_need(key), *chain(*needs)])
        order = self._text_order(ids)
        prepared: Tables = {}

        def fit(work: tuple[Attribute, list[pa.Array]]) -> pa.Array:
            attribute, encoder = work[0], work[0].encoder
            state, features = encoder.fit(encoder.combine(work[1]))
            if state is not None:
                prepared[attribute.state] = state
                encoder.restore(state)
            return taken(features, order)

        works = list(zip(self.attributes, _grouped(columns, needs), strict=True))
        features = in_parallel(fit, works, self._threads_for(columns))
        self.targets = pa.table([ids.take(order), *features], ["target_id", *(a.t for a in self.attributes)])
        for name, table in self.pick_columns.tables(self.needs(key), self.tables[key]).items():
            prepared[name] = table.take(order)
        self.target_rows = pc.inverse_permutation(order)
        return {"target": self.targets, **dict(sorted(prepared.items()))}

    def _threads_for(self, columns: Sequence[pa.Array]) -> int:
        """For a small table, starting threads takes longer than the work."""
        return self.options.threads if sum(column.nbytes for column in columns) > 2**19 else 1

    def _text_order(self, ids: pa.Array) -> pa.Array:
        if len(ids) < 20_000:  # DuckDB gives the same order, and is quicker only for more
            return pc.sort_indices(ids).cast(pa.int32())
        return whole(fetch(self.db, "select row from unsorted order by id", {"unsorted": _numbered(ids, "row")})[0])

    def _partition_rows(self) -> int:
        probes = sum(attribute.alternatives for attribute in self.attributes)
        row_bytes = 100 * self.job.pool_size + 50 * probes + 16 * self.targets.nbytes // len(self.targets)
        fitting = min(self.options.memory // 6, MAX_PARTITION_BYTES) // row_bytes
        return self.options.partition_rows or max(1, min(MAX_PARTITION_ROWS, fitting))

    def partition_count(self) -> int:
        return -(-self.tables["source"].rows // self._partition_rows())

    def partitions(self) -> Iterator[pa.Table]:
        needs = [[] if self.is_shared(attribute) else attribute.needs("source") for attribute in self.attributes]
        batches = self.tables["source"].batches([self.id_need("source"), *chain(*needs)], self._partition_rows())
        done = 0
        for ids, *columns in batches:
            yield self._partition(ids, _grouped(columns, needs), self.target_rows.slice(done, len(ids)))
            done += len(ids)

    def _partition(self, ids: pa.Array, columns: list[list[pa.Array]], rows_as_targets: pa.Array) -> pa.Table:
        def encode(place: int) -> pa.Array:
            attribute = self.attributes[place]
            if self.is_shared(attribute):
                return taken(self.targets[attribute.t], rows_as_targets)
            return attribute.encode(columns[place])

        features = in_parallel(encode, range(len(columns)), self._threads_for([ids, *chain(*columns)]))
        partition = {"source_id": ids} | {a.s: feature for a, feature in zip(self.attributes, features, strict=True)}
        if self.job.drops_self:
            own = pc.index_in(ids, whole(self.targets["target_id"])) if self.job.target else rows_as_targets
            partition["own_row"] = pa.array(to_numpy(own, -1))
        if self.job.exclude:
            partition["excluded"] = self._excluded(ids)
        return pa.table(partition)

    def _excluded(self, ids: pa.Array) -> pa.Array:
        table = self.tables["exclude"]
        source, target = (sql.name(need.column) for need in self.needs("exclude"))
        query = sql.render("neighbours/exclusions", table=table.name, source=source, target=target)
        partition_ids, target_ids = _numbered(ids, "source_row"), _numbered(whole(self.targets[0]), "target_row")
        sources, targets = fetch(self.db, query, {"partition_ids": partition_ids, "target_ids": target_ids}).columns
        return to_lists(starts_of(np.bincount(to_numpy(sources), minlength=len(ids))), whole(targets))

    def publish(self, prepared: Tables) -> dict[str, float]:
        for name, table in prepared.items():
            self.db.register(f"prepared_{name}", table)
        for attribute in self.attributes:
            attribute.encoder.register(self.db)
        [(workspace, pairs)] = self.db.rows("select current_database(), count(*) from result.neighbours")
        values = contribution_values(self.job, [attribute for attribute in self.attributes if not attribute.is_rule])
        values |= {"prepared": list(prepared), "macros": macros_of(self.attributes), "workspace": workspace}
        values["second_spellings"] = {key: _second_spellings(table) for key, table in self.tables.items()}
        values["models"] = [attribute for attribute in self.attributes if attribute.spec.type == "meaning"]
        values["formats"] = list(self.formats())
        self.db.execute(
            sql.render("neighbours/publish", row=ROW, numbered=NUMBERED, listed="neighbours", live=False, **values)
        )
        counts = {"sources": self.tables["source"].rows, "targets": len(prepared["target"]), "pairs": pairs}
        if self.job.at_most or self.job.capacity:
            [(counts["short_lists"],)] = self.db.rows(sql.render("picks/short_lists", k=self.job.k))
        return counts


def _second_spellings(table: Table) -> dict[str, str]:
    """Where the job spells one column in two ways, the result has it under both, so that its queries find either."""
    others = {spelling.lower(): (spelling, column) for spelling, column in table.names.items()}
    return dict(names for key, names in others.items() if key != names[1].lower())


def _numbered(ids: pa.Array, name: str) -> pa.Table:
    return numbered(pa.table({"id": ids}), name)


def _grouped(columns: Sequence[pa.Array], needs: Sequence[Sequence[ColumnSpec]]) -> list[list[pa.Array]]:
    rest = iter(columns)
    return [list(islice(rest, len(some))) for some in needs]
