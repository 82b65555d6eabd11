"""What a neighbours job needs of its tables, and the steps that read and check them."""

from collections.abc import Iterator
from itertools import combinations, product

from nearkin.schemas.errors import Faults
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest import ROW, Table, ingest, spell_alike
from nearkin.tasks.neighbours.attribute import Attribute, attributes_of
from nearkin.tasks.neighbours.attributes.base import SIDES, Side
from nearkin.tasks.neighbours.attributes.hierarchy import HierarchyEncoder
from nearkin.tasks.neighbours.picks.columns import PickColumns
from nearkin.tasks.validate import validate
from nearkin.tasks.validate.ids import check_ids
from nearkin.tasks.validate.units import check_units


class Inputs:
    def __init__(self, job: NeighboursJob, db: Connection, options: Options, **keys: str) -> None:
        """`keys` gives the job file's own names for `source` and `target`, where this is part of a ratings job."""
        self.job, self.db, self.options = job, db, options
        self.keys = {"source": "source", "target": "target"} | keys
        self.attributes = attributes_of(job)
        for attribute in self.attributes:
            attribute.encoder.threads = options.threads
        self.trees = {
            f"{encoder.key}.tree": encoder
            for encoder in (attribute.encoder for attribute in self.attributes)
            if isinstance(encoder, HierarchyEncoder) and encoder.spec.tree
        }
        self.tables: dict[str, Table] = {}
        self.faults = Faults()
        self.pick_columns = PickColumns(job, job.target or job.source)

    def id_need(self, side: str) -> ColumnSpec:
        column, key = getattr(self.job, side).id, f"{self.keys[side]}.id"
        return ColumnSpec(ROW, "id", key) if column is None else ColumnSpec(column, "id", key, filled=True, unique=True)

    def needs(self, key: str) -> list[ColumnSpec]:
        if key in self.trees:
            return self.trees[key].tree_needs()
        if key == "exclude" and self.job.exclude:
            return [ColumnSpec(getattr(self.job.exclude, side), "id", f"exclude.{side}") for side in SIDES]
        label = getattr(self.job, key).label
        needs = [self.id_need(key), *([ColumnSpec(label, "any", f"{self.keys[key]}.label")] if label else [])]
        sides = self._sides_in(key)
        for attribute in self.attributes:
            needs += (need for side in sides[: 1 if self.is_shared(attribute) else 2] for need in attribute.needs(side))
        return needs + (self.pick_columns.needs(needs, self.tables.get(key)) if "target" in sides else [])

    def _sides_in(self, key: str) -> list[Side]:
        """The sides of a pair whose rows are in this table."""
        return ["target", "source"] if key == "source" and not self.job.target else [s for s in SIDES if s == key]

    def is_shared(self, attribute: Attribute) -> bool:
        """Whether each source's feature is its own feature as a target."""
        same = attribute.columns("source") == attribute.columns("target")
        return same and not (self.job.target or attribute.mapping or attribute.is_rule)

    def ingest(self) -> None:
        for place, (key, spec) in enumerate(self.job.inputs().items()):
            with self.faults:
                name = f"tree{place}" if key in self.trees else key
                self.tables[key] = ingest(self.db, name, spec, self.needs(key))
                for attribute, side in product(self.attributes, self._sides_in(key)):
                    attribute.encoder.inspect(self.tables[key], side)
        for attribute in self.attributes if len(self.tables) == len(self.job.inputs()) else ():
            with self.faults:
                spell_alike(*self._compared(attribute))

    def validate(self) -> None:
        # The other tables' values are checked against the trees, and the source's vectors against the target's.
        for key in [*self.trees, "target", "source", "exclude"]:
            if table := self.tables.get(key):
                with self.faults:
                    validate(table, self.needs(key), self.job, may_be_empty=key == "exclude")
                    if key in self.trees:
                        self.trees[key].read_tree(table)
        for attribute in self.attributes:
            with self.faults:
                if attribute.mapping:
                    attribute.mapping.values()
                if attribute.encoder.kind in ("number", "endpoint") and len(self.tables) == len(self.job.inputs()):
                    columns = [
                        (self.tables.get(side, self.tables["source"]), need)
                        for side in SIDES
                        for need in attribute.needs(side)
                    ]
                    for pair in combinations(columns, 2):
                        check_units(*pair)
        if self.job.exclude and not self.faults.found:
            for side, need in zip(SIDES, self.needs("exclude"), strict=True):
                with self.faults:
                    self._check_excluded(side if self.job.target else "source", need)
        self.faults.raise_any()

    def workspaces(self) -> list[Connection]:
        return [self.db]

    def _check_excluded(self, side: str, need: ColumnSpec) -> None:
        pairs, rows = self.tables["exclude"], self.tables[side]
        [given], known = pairs.read([need]), rows.all_ids(self.id_need(side))
        check_ids(self.db, given, f"{pairs.label}: column {quoted(need.column)}", known, rows.label)

    def _compared(self, attribute: Attribute) -> list[tuple[Table, ColumnSpec]]:
        """Its first column in the source, and in the target."""
        source = self.tables["source"]
        return [(self.tables.get(side, source), attribute.needs(side)[0]) for side in SIDES]

    def formats(self) -> Iterator[tuple[str, str, str]]:
        """How the source's columns are written, so that a query is read in the same way."""
        for need in self.needs("source"):
            if (style := self.tables["source"].style(need)) and style.decimal:
                yield need.column, need.kind, style.decimal
        for columns in map(self._compared, self.attributes):
            if unit := next(filter(None, (table.unit(need) for table, need in columns)), None):
                yield columns[0][1].column, "unit", unit
