"""Checks input against what the job needs of it. Pandera's schemas decide, and this package names the faulty rows.

Each function imports its work when it is called: Pandera is slow to load, and reading a result does not need it.
"""

from collections.abc import Sequence

import pyarrow as pa

from nearkin.schemas.job.common import CommonJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.ingest import Table
from nearkin.tasks.ingest.parsing.values import Style


def validate(table: Table, needs: Sequence[ColumnSpec], job: CommonJob, *, may_be_empty: bool = False) -> None:
    """Raises one JobError with all the table's faults, or sets the faulty rows aside if the job asks for that."""
    from nearkin.tasks.validate.table import TableValidation

    TableValidation(table, needs, job, may_be_empty).in_batches()


def read_validated(
    table: Table, needs: Sequence[ColumnSpec], job: CommonJob, *, may_be_empty: bool = False
) -> list[pa.Array]:
    """`validate` and then `table.read(needs)`, in one pass over the table."""
    from nearkin.tasks.validate.table import TableValidation

    return TableValidation(table, needs, job, may_be_empty).whole()


def read_validated_row(cells: Sequence[tuple[ColumnSpec, object, Sequence[Style]]]) -> list[pa.Array]:
    """Reads a caller's values, each as an array of one, or raises one JobError with all their faults.

    A cell is a column's spec, its value (None for a blank), and the styles to try on it, the column's own first.
    """
    from nearkin.tasks.validate.row import read_cells

    return read_cells(cells)
