"""Nodes of a tree, given as paths or by a parent table.

A feature is a node's number, plus 2³² for each step by which a source path goes on below the last node it knows.
"""

import zlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import Faults, JobError
from nearkin.schemas.job.attributes import Hierarchy
from nearkin.schemas.tables import Check, ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.arrays import to_numpy, whole
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest import ROW, Table
from nearkin.tasks.neighbours.attributes.base import Encoder
from nearkin.tasks.neighbours.attributes.tree import Tree, depth_first
from nearkin.tasks.neighbours.attributes.words import BLANK, Vocabulary, coded, distinct, fold, path_parts
from nearkin.tasks.neighbours.index.forms import Ancestors
from nearkin.tasks.validate.ids import check_ids

MAX_DEPTH = 200
STEP = 2**32


class HierarchyEncoder(Encoder[Hierarchy]):
    macros = ("hierarchy",)
    by_value = stored = True

    def __init__(self, name: str, spec: Hierarchy) -> None:
        super().__init__(name, spec)
        self.function = f"tree_edges_{zlib.crc32(name.encode()):x}"
        self.given: pa.Table | None = None

    def checks(self) -> list[Check]:
        if self.given is not None:
            return [Check(self.nodes.knows, "not in the tree", f"Add them to {self.key}.tree, or correct the rows.")]
        return [Check(self._shallow, f"paths of more than {MAX_DEPTH} parts", f"Check {self.key}.separator.")]

    def _shallow(self, values: pa.Array) -> pa.Array:
        return pa.array(to_numpy(pc.count_substring(values, self.spec.separator)) < MAX_DEPTH)

    def tree_needs(self) -> list[ColumnSpec]:
        assert self.spec.tree
        return [
            ColumnSpec(self.spec.tree.child, "text", f"{self.key}.tree.child", filled=True),
            ColumnSpec(self.spec.tree.parent, "text", f"{self.key}.tree.parent"),
        ]

    def read_tree(self, table: Table) -> None:
        """Takes the tree from its validated parent table. A parent with no row of its own is a top node."""
        columns = table.read([*self.tree_needs(), ColumnSpec(ROW, "any", self.key)])
        parents: dict[str, str] = {}
        rows: dict[str, tuple[str, int]] = {}
        twice = []
        children = set(map(fold, columns[0].to_pylist()))
        for child, parent, row in zip(*(column.to_pylist() for column in columns), strict=True):
            node, above = fold(child), fold(parent or "")
            # pandas writes 1 as 1.0 in a column that has a blank, as that of the parents has.
            if above not in children and node != above.removesuffix(".0") in children:
                above = above.removesuffix(".0")
            if parents.setdefault(node, above) != above:
                twice += [rows[node], (child, row)]
            rows.setdefault(node, (child, row))
        tops = set(parents.values()) - children - {""}
        others = [node for node, above in parents.items() if above not in tops]
        where = f"{table.label}: column {quoted(self.tree_needs()[1].column)}"
        check_ids(table.db, pa.array(list(tops), pa.string()), where, pa.array(others, pa.string()), "its nodes")
        parents = dict.fromkeys(tops, "") | parents
        order = depth_first(parents, "")

        def named(some: list[tuple[str, int]]) -> list[str]:
            return [f"{quoted(child)} ({table.place(row)})" for child, row in some[:20]]

        faults = Faults()
        if twice:
            faults.found.append(
                f"{table.label}: nodes have two parents: {', '.join(named(twice))}.\nKeep one row each."
            )
        if unreached := parents.keys() - set(order):
            cycle = " → ".join(named([rows[node] for node in _cycle(parents, min(unreached))]))
            remedy = "Give one of these another parent, or none for a top node."
            faults.found.append(f"{table.label}: the tree has a cycle: {cycle}.\n{remedy}")
        faults.raise_any()
        number = {node: place for place, node in enumerate(order)}
        self.restore(_state(order, [number[parents.get(node, "")] for node in order]))
        if self.tree.depth.max() > MAX_DEPTH:
            raise JobError(f"{table.label}: the tree is more than {MAX_DEPTH} levels deep.\nMerge some of its levels.")

    def fit(self, values: pa.Array) -> tuple[pa.Table, pa.Array]:
        if self.given is not None:
            return self.given, self.encode(values)
        places, texts = distinct(values)
        paths = [path_parts(text, self.spec.separator) for text in texts]
        nodes = sorted({path[:end] for path in paths for end in range(len(path) + 1)})
        number = {node: place for place, node in enumerate(nodes)}
        state = _state([node[-1] if node else "" for node in nodes], [number[node[:-1]] for node in nodes])
        return state, coded(np.array([number[path] or BLANK for path in paths])[places])

    def restore(self, state: pa.Table) -> None:
        names, parents = state["name"].to_pylist(), state["parent"].to_pylist()
        self.tree, self.given = Tree(parents), state if self.spec.tree else None
        self.nodes = Vocabulary(names if self.spec.tree else ())
        self.children = {key: node for node, key in enumerate(zip(parents, names, strict=True))}

    def encode(self, values: pa.Array) -> pa.Array:
        if self.spec.tree:
            codes = self.nodes.encode(values).astype(np.int64)
            return pa.array(codes + 1, mask=codes < 0)
        places, texts = distinct(values)
        paths = (path_parts(text, self.spec.separator, self.fold) for text in texts)
        return coded(np.array(list(map(self._follow, paths)))[places])

    def _follow(self, path: tuple[str, ...]) -> int:
        node = 0
        for known, part in enumerate(path):
            if (node, part) not in self.children:
                return node + (len(path) - known) * STEP
            node = self.children[node, part]
        return node or BLANK

    def register(self, db: Connection) -> None:
        db.duck.create_function(self.function, self._edges, ["bigint", "bigint"], "bigint", type="arrow")  # type: ignore

    def _edges(self, sources: pa.ChunkedArray, targets: pa.ChunkedArray) -> pa.Array:
        beyond, nodes = np.divmod(to_numpy(whole(sources)), STEP)
        others = to_numpy(whole(targets))
        edges = self.tree.edges(nodes, others) + beyond
        if self.spec.match == "under":
            edges[self.tree.holds(nodes, others) & (beyond == 0)] = 0
        return pa.array(edges)

    def formula(self, source: str, target: str) -> str:
        return f"tree_distance({self.function}({source}, {target}), {self.tree.longest})"

    def form(self, targets: pa.Array) -> Ancestors:
        tree = self.tree
        return Ancestors(
            to_numpy(targets), tree.parent, tree.last, tree.depth, tree.longest, self.spec.match == "under"
        )

    def query_features(self, sources: pa.Array) -> np.ndarray:
        beyond, nodes = np.divmod(to_numpy(sources), STEP)
        return np.column_stack([nodes, self.tree.depth[nodes] + beyond])


def _state(names: list[str], parents: list[int]) -> pa.Table:
    return pa.table({"name": pa.array(names, pa.string()), "parent": pa.array(np.array(parents))})


def _cycle(parents: dict[str, str], node: str) -> list[str]:
    """The cycle above a node, from child to parent and back to where it began."""
    met: dict[str, int] = {}
    while node not in met:
        met[node] = len(met)
        node = parents[node]
    return [*list(met)[met[node] :], node]
