"""Validates an ingested table, and reports its faults or sets its faulty rows aside."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import Fault, Faults, JobError
from nearkin.schemas.job.common import CommonJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.tables.validation import BLANK
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.database import fetch
from nearkin.tasks.ingest import ROW, Table
from nearkin.tasks.ingest.findings import Finding
from nearkin.tasks.validate.checks import ReadColumn, check_columns
from nearkin.tasks.validate.messages import MAX_FAULTS, capped, describe, merged
from nearkin.tasks.validate.quarantine import quarantine

_BATCH_CELLS = 2**21
_BUCKET_ROWS = 2**20
_VECTOR_CELLS = 500


class TableValidation:
    def __init__(self, table: Table, needs: Sequence[ColumnSpec], job: CommonJob, may_be_empty: bool) -> None:
        self.table, self.job, self.may_be_empty = table, job, may_be_empty
        self.faults, self.needs = Faults(), []
        for need in needs:
            with self.faults:
                table.stored(need.column, need.key)
                self.needs.append(need)
        # Whether a cell is of its column's type is for the schema to say. The rest are faults of the file itself.
        typed = {need.column: need for need in self.needs if need.kind != "any"}
        self.lost: dict[str | None, list[Finding]] = defaultdict(list)
        self.file_findings: list[Finding] = []
        for finding in merged(table.findings):
            spec = typed.get(finding.column or "")
            is_unread = spec and finding.problem == Finding.unread(spec, finding.rows, finding.values).problem
            (self.lost[finding.column] if is_unread else self.file_findings).append(finding)

    def in_batches(self) -> None:
        """Holds no more than a batch of rows, and the ids, which must be seen all together."""
        needs = [need for need in self.needs if need.column != ROW]
        ids, others = [need for need in needs if need.unique], [need for need in needs if not need.unique]
        width = sum(_VECTOR_CELLS if need.kind == "vector" else 1 for need in others) + 1
        size = max(_BATCH_CELLS // width, 2048)
        if self.table.rows <= size:
            batches: Iterable[list[ReadColumn]] = self._batches(needs, size) if needs else ()
        else:
            batches = chain(self._buckets(ids), self._batches(others, size) if others else ())
        self._settle(finding for batch in batches for finding in check_columns(batch))

    def _buckets(self, ids: Sequence[ColumnSpec]) -> Iterator[list[ReadColumn]]:
        """Splits each column so that equal values stay together, as Pandera takes some 150 bytes a row for `unique`."""
        count = math.ceil(self.table.rows / _BUCKET_ROWS)
        for need in ids:
            [[column]] = self._batches([need], self.table.rows + 1)
            if count == 1:
                yield [column]
                continue
            query = f"select (hash(id) % {count})::integer from ids"
            buckets = to_numpy(fetch(self.table.db, query, {"ids": pa.table({"id": column.values})})[0])
            yield from ([column.among(buckets == bucket)] for bucket in range(count))

    def whole(self) -> list[pa.Array]:
        """Returns each needed column as read, without the rows that were set aside."""
        [columns] = self._batches(self.needs, self.table.rows + 1)
        removed = self._settle(check_columns(columns))
        if not len(removed):
            return [column.values for column in columns]
        return [column.values.filter(~np.isin(column.rows, removed)) for column in columns]

    def _batches(self, needs: Sequence[ColumnSpec], size: int) -> Iterator[list[ReadColumn]]:
        for rows, *columns in self.table.stored_batches([ColumnSpec(ROW, "any", ""), *needs], size):
            numbers = to_numpy(rows)
            yield [
                ReadColumn.of(need, numbers, cells, self.table.style(need), self.lost.get(need.column, ()))
                for need, cells in zip(needs, columns, strict=True)
            ]

    def _settle(self, found: Iterable[Finding]) -> np.ndarray:
        """Raises all the table's faults, or returns the rows that it has set aside."""
        table, faults = self.table, self.faults.found
        findings = merged([*self.file_findings, *map(self._without_unread, found)])
        if raw := table.raw:
            self._set_aside(raw, merged(raw.findings))
            table.raw = None
        removed = self._set_aside(table, findings)
        if not table.rows and not self.may_be_empty:
            why = "none meets its `where`, or all were set aside" if len(table.places[0][2]) else "it has only a header"
            faults.append(Fault(message := f"{table.label} has no rows: {why}.", message))
        if faults:
            raise JobError(*capped(faults, max(len(findings) - MAX_FAULTS, 0), table.label))
        return removed

    def _without_unread(self, finding: Finding) -> Finding:
        """The cells of a row that could not be read are null, and are not to be reported as blank too."""
        for other in self.file_findings if finding.problem == BLANK else ():
            if other.column in (None, finding.column):
                finding = finding.among(~np.isin(finding.rows, other.rows))
        return finding

    def _set_aside(self, table: Table, findings: list[Finding]) -> np.ndarray:
        """Quarantines the findings' rows if the job allows it, and adds them to the faults if not."""
        faults = self.faults.found
        faults += table.faults
        bad = np.unique(np.concatenate([np.zeros(0, np.int64), *(finding.rows for finding in findings)]))
        if findings and self.job.on_bad_rows == "quarantine" and not faults:
            if len(bad) <= self.job.max_bad_share * table.rows + 1e-9:
                quarantine(table, findings, self.table)
                table.remove(bad)
                table.findings = []
                return bad
            message = (
                f"{table.label}: {len(bad):,} of {table.rows:,} rows are faulty, which is more than "
                f"max_bad_share ({self.job.max_bad_share:g}) lets quarantine set aside. Raise it, or mend these:"
            )
            faults.append(Fault(message, message))
        faults += [describe(table, finding) for finding in findings[:MAX_FAULTS]]
        return bad[:0]
