"""Runs a job's searches, with the compiled kernels once they are worth loading. The rows are the same without."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.sparse import vstack

from nearkin import sql
from nearkin.tasks.common.arrays import starts_of
from nearkin.tasks.common.database import Connection, connect, fetch
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import (
    Csr,
    batches,
    filter_entries,
    from_table,
    narrowed,
    numbers,
    table,
    to_table,
)
from nearkin.tasks.ratings.search.comparison import Comparison
from nearkin.tasks.ratings.search.products import Largest, Product, largest_by_kernel, largest_by_numpy

# About as many joined rows as SQL gets through while Numba loads.
SQL_STEPS = 1_000_000
# What a query costs however small it is, in joined rows.
QUERY_STEPS = 50_000
# What NumPy takes for a row of a product, in joined rows.
ROW_STEPS = 200
BYTES_PER_JOINED_ROW = 1_000
PAIRS_PER_BATCH = 1_000_000


Nearest = Callable[[np.ndarray], pa.Table]
"""From rising source codes to the rows (source, target, rank, distance, overlap, weight), in order."""


def in_batches(codes: np.ndarray, length: int) -> Iterator[np.ndarray]:
    """As many sources at a time as their lists of this length fit in a little memory."""
    return batches(codes, np.full(len(codes), length), PAIRS_PER_BATCH)


def links_of(pairs: pa.Table, count: int) -> Csr:
    """Sources × targets: the weight of each listed pair, where that is above 0."""
    links = from_table(pairs.select(["source", "target", "weight"]), (count, count))
    return links if (links.data > 0).all() else filter_entries(links, links.data > 0)


def all_links(nearest: Nearest, count: int, k: int) -> Csr:
    parts = in_batches(np.arange(count, dtype=np.int32), min(k, count))
    return links_of(pa.concat_tables(nearest(codes).select(["source", "target", "weight"]) for codes in parts), count)


class Searcher:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.steps = 0.0
        """How much has been done without the kernels. A job makes many searches, and what counts is their sum."""

    @cached_property
    def db(self) -> Connection:
        db = connect(self.options).execute(sql.render("ratings/measures"))
        # DuckDB knows no statistics of Arrow tables, and would hash a join's large outcome. Each query gives the order.
        return db.execute("set disabled_optimizers = 'join_order, build_side_probe_side'")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if "db" in vars(self):
            self.db.close()

    def expect(self, rows: int) -> Self:
        """Counts rows of products that it will be asked for, so that a kernel that will be needed is loaded at once."""
        self.steps += rows * ROW_STEPS
        return self

    def query(self, step: str, tables: dict[str, pa.Table], **values: object) -> pa.Table:
        return fetch(self.db, sql.render(f"ratings/{step}", **values), tables)

    def nearest(self, comparison: Comparison) -> Nearest:
        entries = comparison.sources.nnz
        if not self._wants_kernel(lambda: entries if entries > SQL_STEPS else comparison.steps.sum() + QUERY_STEPS):
            return partial(self._join, comparison)
        from nearkin.tasks.ratings.search.shortlist import InvertedSearch

        search = InvertedSearch(comparison, self.options.threads)
        rule = {"formula": comparison.formula, "shrinkage": comparison.shrinkage}
        return lambda codes: self.query("rank_shortlist", {"shortlist": table(search.shortlist(codes))}, **rule)

    def largest(self, product: Product, n: int) -> Largest:
        if self._wants_kernel(lambda: product.left.shape[0] * ROW_STEPS + product.left.nnz):
            return largest_by_kernel(product, n, self.options.threads)
        return largest_by_numpy(product, n)

    def strongest_links(self, left: Csr, right: Csr, items: np.ndarray, n: int) -> Csr:
        """Each row's n largest entries of left × right. Its rows are these items, and none links to itself."""
        width = right.shape[1]
        n, allowed, parts = min(n, width), np.ones(width, bool), []
        for rows in in_batches(np.arange(len(items)), n):
            itself = Csr((np.ones(len(rows), bool), items[rows], np.arange(len(rows) + 1)), (len(rows), width))
            own = left if len(rows) == len(items) else left[rows]
            columns, values = self.largest(Product(own, right, itself, allowed), n)
            found = values > 0
            starts = starts_of(found.sum(axis=1)).astype(np.int32)
            parts.append(Csr((values[found], columns[found], starts), (len(rows), width)))
        return vstack(parts, format="csr")

    def _wants_kernel(self, steps: Callable[[], float]) -> bool:
        if self.options.engine != "auto":
            return self.options.engine == "index"
        if self.steps <= SQL_STEPS:
            self.steps += steps()
        return self.steps > SQL_STEPS

    def _join(self, comparison: Comparison, codes: np.ndarray) -> pa.Table:
        tables = {
            "postings": to_table(comparison.postings, "feature", "target", "value"),
            "source_norms": table({"source": codes, "xx": comparison.source_norms[codes]}),
            "target_norms": table(
                {"target": np.arange(len(comparison.target_norms), dtype=np.int32), "yy": comparison.target_norms}
            ),
        }
        rule = {
            "formula": comparison.formula,
            "sums": comparison.sums,
            "shrinkage": comparison.shrinkage,
            "min_overlap": comparison.min_overlap,
            "k": comparison.length,
            "whole_numbers": all(narrowed(rows).dtype == np.int8 for rows in (comparison.sources, comparison.postings)),
        }

        def rows(matrix: Csr, part: np.ndarray, column: str) -> pa.Table:
            entries = to_table(matrix[part], "source", column, "value")
            return entries.set_column(0, "source", pa.array(part[numbers(entries["source"])]))

        return pa.concat_tables(
            self.query(
                "rank_all",
                tables
                | {
                    "sources": rows(comparison.sources, part, "feature"),
                    "barred": rows(comparison.barred, part, "target"),
                },
                **rule,
            )
            for part in batches(codes, comparison.steps[codes], self.options.memory / BYTES_PER_JOINED_ROW)
        )
