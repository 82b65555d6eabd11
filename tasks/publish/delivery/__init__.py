"""Loads a result's table into PostgreSQL or SQLite, in one transaction that no reader has to wait for."""

from nearkin import sql
from nearkin.schemas.job import Job
from nearkin.schemas.job.delivery import Delivery, is_postgres
from nearkin.tasks.common.database import Connection
from nearkin.tasks.publish.delivery.postgres import load_postgres
from nearkin.tasks.publish.delivery.shipment import Shipment
from nearkin.tasks.publish.delivery.sqlite import load_sqlite
from nearkin.tasks.publish.outputs.tables import table_named


def deliver(db: Connection, job: Job, delivery: Delivery, run_id: str, query: str | None = None) -> int | None:
    """Returns the number of rows, or None if the database already had those of this run.

    `db` has the result attached as `result`. `query` gives the table's rows with more columns.
    """
    table = table_named(db, job, delivery.table)
    with db.cursor() as cursor:
        shipment = Shipment.of(cursor, job, table, query or f"from result.main.{sql.name(table)}", run_id)
        load = load_postgres if is_postgres(delivery.to) else load_sqlite
        return shipment.rows if load(shipment, delivery.to, delivery.name or table) else None
