import pytest

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.common import CommonJob
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.database import connect
from nearkin.tasks.ingest import ingest
from nearkin.tasks.validate import validate


class Reader:
    """Ingests and validates a table. `kinds` gives each needed column's kind, or its whole ColumnSpec."""

    def __init__(self, db, folder):
        self.db, self.folder, self.held = db, folder, False

    def spec(self, content, name="t.csv", **keys):
        if not isinstance(content, str | bytes | None):
            return Input(data=content, **keys)
        if content is not None:
            (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Input(path=name if "://" in name else str(self.folder / name), **keys)

    def table(self, content, kinds, job=None, **keys):
        self.needs = [
            kind
            if isinstance(kind, ColumnSpec)
            else ColumnSpec(column, kind, column, filled=kind == "id", unique=kind == "id")
            for column, kind in kinds.items()
        ]
        self.db.execute("drop view if exists t" if self.held else "drop table if exists t")
        table = ingest(self.db, "t", self.spec(content, **keys), self.needs)
        self.held = table.held is not None
        validate(table, self.needs, CommonJob(**job or {}))
        return table

    def __call__(self, content, kinds, **keys):
        return [column.to_pylist() for column in self.table(content, kinds, **keys).read(self.needs)]

    def fault(self, content, kinds, **keys):
        with pytest.raises(JobError) as error:
            self.table(content, kinds, **keys)
        return str(error.value)


@pytest.fixture
def read(tmp_path):
    with connect() as db:
        yield Reader(db, tmp_path)
