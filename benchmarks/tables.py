"""The other tables that the benchmarks use: generated ones, and the attributes of the public ones."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.measure import DATA

Attributes = dict[str, dict[str, Any]]


def adult() -> tuple[pa.Table, Attributes]:
    table = pyarrow.csv.read_csv(DATA / "adult.csv").drop_columns("income")
    return table, {f.name: {"type": "categorical" if f.type == "string" else "numeric"} for f in list(table.schema)[1:]}


def diamonds() -> tuple[pa.Table, Attributes]:
    table = pyarrow.csv.read_csv(DATA / "diamonds.csv")
    levels = {
        "cut": ["Fair", "Good", "Very Good", "Premium", "Ideal"],
        "color": list("DEFGHIJ"),
        "clarity": ["I1", "SI2", "SI1", "VS2", "VS1", "VVS2", "VVS1", "IF"],
    }
    ordinal = {name: {"type": "ordinal", "levels": order} for name, order in levels.items()}
    return table, {name: ordinal.get(name, {"type": "numeric"}) for name in table.column_names[1:]}


def debian() -> pa.Table:
    table = pq.read_table(DATA / "debian_packages.parquet")
    return with_ids(**dict(zip(table.column_names, table.columns, strict=True)))


def with_ids(**columns: Any) -> pa.Table:
    table = pa.table(columns)
    return table.add_column(0, "id", pa.array(np.arange(len(table))).cast(pa.string()))


def names(rows: int, seed: int) -> pa.Array:
    """Made-up words of three to six syllables."""
    random = np.random.default_rng([2, seed])
    syllables = pa.array([c + v for c in "bdfgklmnprtvz" for v in "aiou"])
    return _joined(syllables, random.integers(len(syllables), size=6 * rows), random.integers(3, 7, rows), "")


def texts(rows: int, seed: int, words: int = 50_000, lengths: tuple[int, int] = (5, 16), joint: str = " ") -> pa.Array:
    """Words with Zipf frequencies."""
    random, shares = np.random.default_rng([3, seed]), 1 / np.arange(1, words + 1)
    chosen = random.choice(words, lengths[1] * rows, p=shares / shares.sum())
    return _joined(names(words, 0), chosen, random.integers(*lengths, rows), joint)


def _joined(parts: pa.Array, chosen: np.ndarray, lengths: np.ndarray, joint: str) -> pa.Array:
    starts = np.concatenate([[0], np.cumsum(lengths)])
    return pc.binary_join(pa.ListArray.from_arrays(starts, parts.take(chosen[: starts[-1]])), joint)


def with_blanks(table: pa.Table, seed: int, share: float = 0.3) -> pa.Table:
    random = np.random.default_rng([7, seed])
    columns = [pc.if_else(random.random(len(table)) < share, None, column) for column in table.columns[1:]]
    return pa.table([table["id"], *columns], table.column_names)
