"""Sets faulty rows aside."""

import pyarrow as pa

from nearkin import sql
from nearkin.tasks.common.database import fetch
from nearkin.tasks.ingest import ROW, Table
from nearkin.tasks.ingest.findings import Finding
from nearkin.tasks.validate.messages import singular


def quarantine(table: Table, findings: list[Finding], final: Table) -> None:
    """Copies the findings' rows, with the reasons, into the table `rejected` beside `final`.

    `final` is the table itself or, where the input has an `sql`, the query's rows, which are in another database.
    """
    reasons = []
    for finding in findings:
        files, numbers = zip(*map(table.locate, finding.rows.tolist()), strict=True)
        count = len(numbers)
        columns = {"position": finding.rows, "file": files, "number": numbers, "value": finding.values}
        column = pa.array([finding.column] * count, pa.string())
        reasons.append(pa.table(columns | {"name": column, "problem": [singular(finding)] * count}))
    query = sql.render("validate/rejected", input=final.name, table=table.name, columns=list(table.columns), row=ROW)
    rejected = fetch(table.db, query, {"reasons": pa.concat_tables(reasons)})
    with final.db.cursor() as cursor:
        cursor.register("set_aside", rejected).execute(sql.render("validate/quarantine"))
