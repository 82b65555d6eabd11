"""Checks a table against what the job needs of it."""

from collections.abc import Sequence

import numpy as np

from nearkin.schemas.errors import Faults, JobError
from nearkin.schemas.job.common import CommonJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.ingest import Table
from nearkin.tasks.validate.checks import check_rows
from nearkin.tasks.validate.messages import MAX_FAULTS, capped, describe, merged
from nearkin.tasks.validate.quarantine import quarantine


def validate(table: Table, needs: Sequence[ColumnSpec], job: CommonJob, *, may_be_empty: bool = False) -> None:
    """Raises one JobError with all the table's faults, or sets the faulty rows aside if the job asks for that."""
    faults, present = Faults(), []
    for need in needs:
        with faults:
            table.stored(need.column, need.key)
            present.append(need)
    faults.found += table.faults
    findings = merged([*table.findings, *check_rows(table, present)])
    if findings:
        bad = np.unique(np.concatenate([finding.rows for finding in findings]))
        allowed = job.on_bad_rows == "quarantine"
        if allowed and not faults.found and len(bad) <= job.max_bad_share * table.rows + 1e-9:
            quarantine(table, findings)
            table.remove(bad)
            table.findings = []
        else:
            if allowed and not faults.found:
                faults.found.append(
                    f"{table.label}: {len(bad):,} of {table.rows:,} rows are faulty, which is more than "
                    f"max_bad_share ({job.max_bad_share:g}) lets quarantine set aside. Raise it, or mend these:"
                )
            faults.found += [describe(table, finding) for finding in findings[:MAX_FAULTS]]
    if not table.rows and not may_be_empty:
        why = "none meets its `where`, or all were set aside" if len(table.places[0][2]) else "it has only a header"
        faults.found.append(f"{table.label} has no rows: {why}.")
    if faults.found:
        raise JobError(*capped(faults.found, max(len(findings) - MAX_FAULTS, 0), table.label))
