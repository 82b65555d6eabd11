"""Writes rows as CSV, Parquet, XLSX or JSON Lines. No cell becomes a formula."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nearkin import sql
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest.cells import plain, spelled
from nearkin.tasks.results.export.workbook import write_workbook

_BATCH_ROWS = 100_000


def write_csv(rows: pa.Table | pa.RecordBatchReader, file: IO[bytes]) -> None:
    names = _defused(pa.array(rows.schema.names, pa.string())).to_pylist()

    def flat(batch: pa.Table | pa.RecordBatch) -> pa.Table:
        return pa.table([_csv_column(plain(column)) for column in batch.columns], names)

    pa.csv.write_csv(flat(rows.schema.empty_table()), file)
    for batch in [rows] if isinstance(rows, pa.Table) else rows:
        pa.csv.write_csv(flat(batch), file, pa.csv.WriteOptions(include_header=False))


def _csv_column(values: pa.Array) -> pa.Array:
    if pa.types.is_nested(values.type):
        return pa.array([None if value is None else _json(value) for value in values.to_pylist()], pa.string())
    bare = pa.types.is_integer(values.type) or pa.types.is_floating(values.type) or values.type == pa.bool_()
    # A decimal keeps its last zeros. With more places, Arrow would write 0E-10.
    bare |= pa.types.is_decimal(values.type) and values.type.scale <= 6
    return values if bare else _defused(spelled(values))


def _defused(texts: pa.Array) -> pa.Array:
    """With an apostrophe before any text that a spreadsheet would run. A number with a sign is harmless."""
    risky = pc.match_substring_regex(texts, r"^(\s*[-+=@＝＋－＠]|[\t\r])")
    if not risky.true_count:
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, r"^[-+]\d+(\.\d+)?$"))
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _csv(db: Connection, query: str, path: Path) -> None:
    cells = sql.render("export/cells", query=query, types=db.types(query), as_text=["INTERVAL"])
    with path.open("wb") as file:
        write_csv(db.batches(cells, _BATCH_ROWS), file)


def _copy(format: str) -> Callable[[Connection, str, Path], None]:
    def write(db: Connection, query: str, path: Path) -> None:
        db.execute(f"copy ({query}) to {sql.literal(path.resolve())} (format {format})")

    return write


WRITERS = {".csv": _csv, ".parquet": _copy("parquet"), ".xlsx": write_workbook, ".jsonl": _copy("json")}
